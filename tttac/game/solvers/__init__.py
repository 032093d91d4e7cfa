"""Exact solvers. They judge and explain agents, and never train them."""
