---
- name: Every host that uses the database is in this play
  lineage.stack.settings:
    role: rollback
    inputs:
      in_play: "{{ ansible_play_hosts }}"
  register: __rollback_settings

- name: The host of the secrets has the backup's programs
  ansible.builtin.import_role:
    name: lineage.stack.backup
    tasks_from: programs
  when: inventory_hostname == __rollback_config.keeper

- name: The component's hosts go back
  when: inventory_hostname in __rollback_config.hosts
  block:
    - name: The loss is known and accepted
      ansible.builtin.include_tasks: preview.yml

    - name: The upgrade is undone
      ansible.builtin.include_tasks: return.yml
