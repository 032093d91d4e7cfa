"""One controller for each tab."""
