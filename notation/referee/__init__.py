"""A written record to a judged one."""
