---
- name: The stack's hosts reach one another over IPv6 alone
  hosts: all
  gather_facts: false
  become: true
  vars:
    members: "{{ groups.airflow + groups.marquez }}"
  tasks:
    - name: A unit sets up the addresses and routes at each boot
      lineage.stack.ensure:
        files:
          - path: /etc/systemd/system/test-ipv6.service
            content: |
              [Service]
              Type=oneshot
              RemainAfterExit=yes
              ExecStart=sh -c 'echo 0 > /proc/sys/net/ipv6/conf/all/disable_ipv6'
              ExecStart=ip address replace {{ stack_address }}/64 dev eth0 nodad
              {% for other in members if inventory_hostname in members and other != inventory_hostname %}
              ExecStart=ip route replace prohibit {{ hostvars[other].ansible_host }}
              {% endfor %}
              [Install]
              WantedBy=multi-user.target
        units:
          - name: test-ipv6.service

- name: The office has a Prometheus
  hosts: office
  gather_facts: false
  become: true
  tasks:
    - name: It is installed
      lineage.stack.ensure:
        packages: [prometheus]
        mask: [prometheus.service]

- name: The office has the DAGs
  ansible.builtin.import_playbook: ../git_server.yml
  vars:
    git_dag: cluster/work.py
