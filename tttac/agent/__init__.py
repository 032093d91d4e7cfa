"""Networks, and the players they make. The same forward pass runs on NumPy and on torch."""
