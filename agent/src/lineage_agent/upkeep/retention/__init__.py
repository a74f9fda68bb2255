"""Deletes Marquez's old history. Marquez's own dbRetention also deletes recent runs, and stops at a tag."""
