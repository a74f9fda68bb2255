---
- name: A git server has the DAGs
  hosts: graph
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

    - name: Git is installed
      lineage.stack.ensure:
        packages: [git]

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
