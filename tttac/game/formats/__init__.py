"""Reading and writing positions and games."""
