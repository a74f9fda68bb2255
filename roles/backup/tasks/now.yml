---
- name: The programs that a backup needs are installed
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ __backup_config.packages }}"
  when: __backup_config.packages | length > 0

- name: The keys are known
  ansible.builtin.import_tasks: keys.yml

- name: The host has the backup programs
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: backup_programs

- name: The database and its secrets are in an archive
  lineage.stack.backup:
    job: "{{ __backup_config.jobs[item] }}"
    fetch_to: "{{ __backup_config.fetch_dir }}"
  loop: "{{ __backup_config.components }}"
  register: __backup_taken

- name: The archives are named
  lineage.stack.show:
    lines: >-
      {{ [inventory_hostname ~ ': '] | product(__backup_taken.results | map(attribute='path')) | map('join') | list
         + ['On the controller: '] | product(__backup_taken.results | map(attribute='fetched', default='') | select) | map('join') | list }}
  when: not ansible_check_mode
