"""A run: its defaults, its device, its worker processes, its measurements and its logs."""
