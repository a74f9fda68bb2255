---
argument_specs:
  main:
    short_description: Remove the stack's units and software
    options:
      uninstall_remove:
        type: list
        elements: str
        default: []
        choices: [databases, secrets, spools, logs, home, backups]
        description: The kinds of data that are deleted too.
