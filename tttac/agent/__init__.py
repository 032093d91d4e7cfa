"""Players: from a network, a table, a function, or a search over any of them."""
