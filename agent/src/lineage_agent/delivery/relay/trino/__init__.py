"""What the relay does to the events of Trino's own plugin. `edit.TrinoEdit` is its entry."""
