"""Checking a user's loss against the true gradients, and their Model against what it must do."""
