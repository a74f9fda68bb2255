---
- name: The host can back up
  ansible.builtin.import_tasks: prepare.yml

- name: The host has the backup's programs
  ansible.builtin.import_tasks: programs.yml

- name: The database and its secrets are in an archive
  lineage.stack.backup:
    job: "{{ __backup_config.jobs[item] }}"
    fetch_to: "{{ __backup_config.fetch_dir }}"
  loop: "{{ __backup_config.components }}"
  register: __backup_taken

- name: The archives are named
  ansible.builtin.debug:
    msg:
      on the host: "{{ __backup_taken.results | map(attribute='path') }}"
      on the controller: "{{ __backup_taken.results | selectattr('fetched', 'defined') | map(attribute='fetched') }}"
  when: not ansible_check_mode
