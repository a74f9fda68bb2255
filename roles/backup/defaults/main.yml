---
# Generated from the argument specs by python docs/generate_variables.py.
backup_enabled: "{{ true }}"
backup_schedule: "02:30"
backup_dir: "/var/backups/lineage-stack"
backup_keep: 14
