---
- name: A git server has the DAG file that git_dag names, on the branch main and at the tag v1
  hosts: git_server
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

    - name: The key and the file are in its home
      lineage.stack.ensure:
        files:
          - path: /home/git/.ssh/authorized_keys
            content: "{{ lookup('ansible.builtin.file', key ~ '.pub') }}"
          - path: /home/git/dags.git/dags/{{ git_dag | basename }}
            content: "{{ lookup('ansible.builtin.file', git_dag) }}"

    - name: It is committed
      ansible.builtin.shell:
        cmd: >-
          git init -qb main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm DAGs
          && git tag v1 && chown -R git: .
        chdir: /home/git/dags.git
        creates: /home/git/dags.git/.git
      tags: [skip_ansible_lint]
