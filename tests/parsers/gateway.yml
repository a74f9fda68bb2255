---
- name: Write the gateway's tokens and logins as its role does, into a folder
  hosts: marquez
  gather_facts: false
  vars_files: ["{{ roles_folder }}/gateway/vars/main.yml"]
  vars:
    __gateway_secrets:
      secrets: {gateway_admin_password: one, gateway_verify_password: two}
  tasks:
    - name: The tokens are written
      lineage.stack.ensure:
        files:
          - path: "{{ out }}/producers.conf"
            template: "{{ roles_folder }}/gateway/templates/producers.conf.j2"

    - name: The logins are written
      lineage.stack.gateway_logins:
        path: "{{ out }}/readers"
        group: "{{ own_group }}"
        logins: "{{ __gateway_access.readers }}"
