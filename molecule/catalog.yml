---
- name: A stand-in for a catalog that cannot be read back runs
  hosts: catalog
  gather_facts: false
  become: true
  tasks:
    - name: The catalog's service runs
      lineage.stack.ensure:
        files:
          - path: /usr/local/lib/catalog.py
            content: "{{ lookup('ansible.builtin.file', 'catalog.py') }}"
          - path: /etc/systemd/system/catalog.service
            content: |
              [Service]
              ExecStart=/usr/bin/python3 /usr/local/lib/catalog.py
              [Install]
              WantedBy=multi-user.target
        units: [{name: catalog.service}]
