"""The spool on disk, as docs/contributing/formats.md describes it. Standard library only."""
