"""Test hosts in containers, shared by "make demo" and the molecule scenarios."""
