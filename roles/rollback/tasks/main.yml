---
- name: Every host that uses the database is in this play
  lineage.stack.settings:
    role: rollback
    inputs:
      in_play: "{{ ansible_play_hosts }}"
  register: __rollback_settings

- name: The component's hosts go back
  when: inventory_hostname in __rollback_config.hosts
  block:
    - name: The loss is known and accepted
      ansible.builtin.include_tasks: preview.yml

    - name: The upgrade is undone
      ansible.builtin.include_tasks: return.yml
