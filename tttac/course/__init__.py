"""The exercises, their checks, and marking."""
