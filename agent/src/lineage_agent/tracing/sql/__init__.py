"""The SQL tracer. `tracer.trace` is its entry. `model` and `catalogs` need no sqlglot, which is slow to import."""
