"""What keeps a deployment sound over the years: backups, retention and cleaning up."""
