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

- name: The office has a git server with the DAGs, and a Prometheus
  hosts: office
  gather_facts: false
  become: true
  vars:
    key: "{{ ansible_ssh_private_key_file | dirname }}/deploy_key"
  tasks:
    - name: The scenario has a deploy key
      ansible.builtin.command:
        argv: [ssh-keygen, -q, -t, ed25519, -N, "", -f, "{{ key }}"]
        creates: "{{ key }}"
      delegate_to: localhost
      become: false

    - name: Both are installed
      lineage.stack.ensure:
        packages: [git, prometheus]
        mask: [prometheus.service]

    - name: Git has an account
      ansible.builtin.user:
        name: git
        password: "*"
        shell: /usr/bin/git-shell

    - name: The key and the DAGs are in its home
      lineage.stack.ensure:
        files:
          - path: /home/git/.ssh/authorized_keys
            content: "{{ lookup('ansible.builtin.file', key ~ '.pub') }}"
          - path: /home/git/dags.git/dags/work.py
            content: "{{ lookup('ansible.builtin.file', 'work.py') }}"

    - name: They are tagged v1
      ansible.builtin.shell:
        cmd: >-
          git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm DAGs
          && git tag v1 && chown -R git: .
        chdir: /home/git/dags.git
        creates: /home/git/dags.git/.git
      tags: [skip_ansible_lint]
