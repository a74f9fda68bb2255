"""What all other packages share: the one way to files, paths, psql, systemd, HTTP and masking."""
