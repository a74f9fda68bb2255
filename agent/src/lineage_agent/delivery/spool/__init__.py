"""The spool on disk. Standard library only."""
