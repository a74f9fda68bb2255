---
- name: A user's own play undoes Marquez's upgrade
  hosts: marquez
  gather_facts: false
  become: true
  roles:
    - role: lineage.stack.rollback
      rollback_component: marquez
      rollback_confirm: true
