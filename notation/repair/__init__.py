"""An invalid record to the likeliest valid one."""
