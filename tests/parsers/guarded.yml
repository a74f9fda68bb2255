---
- name: Write the gateway and its guard as their role does, into a folder
  hosts: marquez
  gather_facts: false
  vars_files: ["{{ roles_folder }}/gateway/vars/main.yml"]
  vars:
    _common_host: {ipv6: false}
    __gateway_secrets:
      secrets: {gateway_admin_password: one, gateway_verify_password: two, gateway_session_key: three}
  tasks:
    - name: The files are written
      lineage.stack.ensure:
        files:
          - path: "{{ out }}/producers.conf"
            template: "{{ roles_folder }}/gateway/templates/producers.conf.j2"
          - path: "{{ out }}/nginx.conf"
            template: "{{ roles_folder }}/gateway/templates/nginx.conf.j2"
          - path: "{{ out }}/guard.json"
            each: "{{ __gateway_access.guards }}"

    - name: The logins are written
      lineage.stack.gateway_logins:
        path: "{{ out }}/readers"
        group: "{{ own_group }}"
        logins: "{{ __gateway_access.readers }}"
