---
- name: The role's variables have no faults
  lineage.stack.settings:
    role: "{{ _common_role }}"
  when: _common_role is defined

- name: The host is checked
  ansible.builtin.import_tasks: check_host.yml

- name: The hosts outside the play are asked
  ansible.builtin.import_tasks: ask_absent.yml

- name: The inventory is compared with the hosts
  ansible.builtin.import_tasks: compare.yml
