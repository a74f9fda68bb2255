---
- name: The installed versions are known
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: recall

- name: Every host that uses the database is in this play
  lineage.stack.settings:
    role: rollback
    inputs:
      in_play: "{{ ansible_play_hosts }}"
  register: __rollback_settings

- name: The secrets host has the backup programs
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: backup_programs
  when: inventory_hostname == __rollback_config.secrets_host and _common_host.agent

- name: The component's hosts go back
  when: inventory_hostname in __rollback_config.hosts
  block:
    - name: The loss is known and accepted
      ansible.builtin.include_tasks: preview.yml

    - name: The upgrade is undone
      ansible.builtin.include_tasks: return.yml
