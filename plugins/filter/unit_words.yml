---
DOCUMENTATION:
  name: unit_words
  short_description: "Internal: quote words for a list setting of a systemd unit"
  version_added: 0.1.0
  description: For settings such as C(ReadWritePaths), in which systemd expands specifiers but no variables.
