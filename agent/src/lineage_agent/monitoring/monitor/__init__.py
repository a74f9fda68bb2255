"""The rounds that watch a host, its lineage and its declared tables, and their stored results."""
