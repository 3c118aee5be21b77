"""The hedgehog races."""
