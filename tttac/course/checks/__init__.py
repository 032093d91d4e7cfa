"""The checks of each part that a user may write."""
