"""An agent as a Gomocup engine."""
