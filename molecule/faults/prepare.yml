---
- name: A stand-in for a catalog that cannot be read back runs
  hosts: airflow
  gather_facts: false
  become: true
  tasks:
    - name: Its files are in place
      lineage.stack.files:
        files:
          - path: /usr/local/lib/catalog.py
            content: "{{ lookup('ansible.builtin.file', 'catalog.py') }}"
          - path: /etc/systemd/system/catalog.service
            content: |
              [Service]
              ExecStart=/usr/bin/python3 /usr/local/lib/catalog.py
              [Install]
              WantedBy=multi-user.target

    - name: It runs
      lineage.stack.services:
        units: [{name: catalog.service}]
