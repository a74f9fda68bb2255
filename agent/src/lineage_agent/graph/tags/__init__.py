"""The tags, owners and descriptions that the inventory declares, and where the tags spread."""
