---
- name: A user's own play restores Marquez
  hosts: marquez
  gather_facts: false
  become: true
  roles:
    - role: lineage.stack.restore
      restore_marquez: "{{ archive }}"
      restore_on_host: true
      restore_confirm: true
    - lineage.stack.marquez
