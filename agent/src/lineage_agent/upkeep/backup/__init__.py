"""Backups, restores and the dump that an upgrade can return to. It needs only the standard library."""
