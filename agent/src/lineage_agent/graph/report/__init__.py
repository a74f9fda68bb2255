"""One HTML page about the last days' lineage."""
