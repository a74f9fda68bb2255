"""A test double for Marquez 0.51.1. tests/contract holds it to the real one's behaviour, faults included."""
