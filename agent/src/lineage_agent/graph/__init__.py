"""The one graph that every reader uses. It is made from Marquez's events, and can be thrown away at any time."""
