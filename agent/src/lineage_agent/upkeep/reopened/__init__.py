"""Closes the runs that Marquez reopened because their events arrived out of order."""
