"""Bounds what a host gathers over the years."""
