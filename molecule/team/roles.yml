---
# For an inventory without groups. test_5_trino.py gives the connection.
- name: A user's own play has Trino post to the gateway itself
  hosts: query
  gather_facts: false
  become: true
  vars_files: [inventory/group_vars/all/trino.yml]
  tasks:
    - name: Trino reports its lineage, and a query proves it
      ansible.builtin.include_role:
        name: lineage.stack.trino_lineage
        tasks_from: "{{ item }}"
      loop: [main, verify]
      vars:
        trino_lineage:
          namespace: own_play
          restart: true
          client: "{{ login_at_trino }}"
          delivery: direct
          connection: "{{ gateway_connection }}"
