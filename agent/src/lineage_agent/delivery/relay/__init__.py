"""The service that delivers one spool to one backend."""
