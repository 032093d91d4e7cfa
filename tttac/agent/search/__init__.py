"""Tree search that is guided by an actor and a critic."""
