---
- name: A host has what takes long to install
  hosts: all
  gather_facts: false
  become: true
  vars:
    network: "{{ {'https_proxy': stack_proxy, 'http_proxy': stack_proxy} if stack_proxy is defined else {} }}"
    lock: "{{ query('ansible.builtin.fileglob', playbook_dir ~ '/../roles/airflow/files/locks/airflow-3.*.txt') | max }}"
    packages:
      "12": [age, docker.io, nginx, openssl, postgresql, python3-venv]
      "13": [age, docker.io, docker-cli, git, nginx, openssl, postgresql, python3-venv, redis-server]
  tasks:
    - name: The host trusts the package index for now
      ansible.builtin.copy:
        src: "{{ stack_ca_cert }}"
        dest: /etc/ssl/certs/ca-certificates.crt
        mode: "0644"
      when: stack_ca_cert is defined

    - name: The agent's environment is built
      lineage.stack.ensure:
        network: "{{ network }}"
        environment:
          root: /opt/lineage-agent/releases
          name: env
          lock: "{{ lookup('ansible.builtin.file', '../agent/requirements.txt') }}"

    - name: The packages are installed, and Airflow's environment is built
      lineage.stack.ensure:
        network: "{{ network }}"
        packages: "{{ packages[release] + ['libjs-chart.js', 'python3-xstatic-dagre'] }}"
        mask: [nginx.service, redis-server.service]
        environment:
          root: /opt/airflow/releases
          name: "{{ lock | basename | regex_replace('^airflow-|[.]txt$', '') }}"
          lock: "{{ lookup('ansible.builtin.file', lock) }}"
