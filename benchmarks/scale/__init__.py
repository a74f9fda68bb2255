"""A Marquez with a million events: how our readers and the relay hold up."""
