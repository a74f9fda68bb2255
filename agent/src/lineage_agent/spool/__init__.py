"""The spool on disk, as docs/spool.md describes it. Standard library only."""
