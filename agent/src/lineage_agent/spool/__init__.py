"""Writing to a spool from Python."""
