"""Benchmarks that run on sandbox hosts."""
