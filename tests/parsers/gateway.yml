---
- name: Write the gateway's tokens and logins as its role does, into a folder
  hosts: marquez
  gather_facts: false
  tasks:
    - name: The tokens and logins are known
      lineage.stack.settings:
        role: gateway
        view: access
        inputs:
          values: {gateway_admin_password: one, gateway_verify_password: two}
      register: __gateway_access

    - name: The tokens are written
      lineage.stack.files:
        files:
          - path: "{{ out }}/producers.conf"
            template: "{{ roles_folder }}/gateway/templates/producers.conf.j2"

    - name: The logins are written
      lineage.stack.gateway_logins:
        path: "{{ out }}/readers"
        group: "{{ own_group }}"
        logins: "{{ __gateway_access.value.readers }}"
