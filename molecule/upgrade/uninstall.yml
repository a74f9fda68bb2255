---
- name: A user's own play removes the stack
  hosts: solo
  gather_facts: false
  become: true
  roles:
    - lineage.stack.uninstall
