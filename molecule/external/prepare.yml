---
- name: One name leads to both Marquez hosts, and for staging to a load balancer in front of them
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: The hosts file has the addresses
      ansible.builtin.lineinfile:
        path: /etc/hosts
        line: "{{ hostvars[item].ansible_host }} {{ gateway_hostname }}"
        unsafe_writes: true  # the file is a mount
      loop: "{{ ['pg'] if inventory_hostname == 'staging' else groups.marquez }}"

- name: The company's PostgreSQL has the history of an Airflow that pip installed
  hosts: pg
  gather_facts: false
  become: true
  vars:
    company_names: ["{{ ansible_host }}", "{{ gateway_hostname }}"]
    network: "{{ {'https_proxy': stack_proxy, 'http_proxy': stack_proxy} if stack_proxy is defined else {} }}"
    old: /srv/old
    uri: postgresql+psycopg2://airflow:{{ airflow_database.password | urlencode }}@{{ ansible_host }}/airflow
  tasks:
    - name: There is a certificate
      ansible.builtin.import_tasks: ../company_ca.yml

    - name: The server admits two owners, who may create nothing else, over TLS alone
      lineage.stack.ensure:
        network: "{{ network }}"
        packages: [postgresql, python3-venv]
        files:
          - path: /etc/postgresql/company.pem
            content: "{{ lookup('ansible.builtin.file', company_tls ~ '/host.pem') }}"
            owner: postgres
            mode: "0600"
          - path: /etc/postgresql/15/main/conf.d/company.conf
            content: |
              listen_addresses = '*'
              ssl_cert_file = '/etc/postgresql/company.pem'
              ssl_key_file = '/etc/postgresql/company.pem'
          - path: /etc/postgresql/15/main/pg_hba.conf
            content: |
              local all postgres peer
              hostssl all airflow,marquez all scram-sha-256
          - path: "{{ old }}/requirements.txt"
            content: "{{ lookup('ansible.builtin.file', 'airflow-2.9.3.txt') }}"
            quiet: true
          - path: "{{ old }}/index-ca.pem"
            content: "{{ lookup('ansible.builtin.file', company_tls ~ '/trust.pem') }}"
            quiet: true
          - path: "{{ old }}/dags/history.py"
            content: "{{ lookup('ansible.builtin.file', '../upgrade/dags/history.py') }}"
          - path: "{{ old }}/airflow"
            mode: "0700"
            content: |
              #!/bin/sh
              export AIRFLOW_HOME={{ old }} PATH={{ old }}/venv/bin:$PATH AIRFLOW__CORE__LOAD_EXAMPLES=False
              export AIRFLOW__CORE__FERNET_KEY={{ airflow_fernet_key }} AIRFLOW__DATABASE__SQL_ALCHEMY_CONN={{ uri }}
              exec airflow "$@"
        units:
          - {name: postgresql@15-main.service, watch: [/etc/postgresql], digest: company}
        postgresql:
          databases:
            - {name: airflow, user: airflow, password: "{{ airflow_database.password }}"}
            - {name: marquez, user: marquez, password: "{{ marquez_database.password }}"}

    - name: The load balancer runs
      lineage.stack.ensure:
        network: "{{ network }}"
        packages: [haproxy]
        files:
          - path: /etc/haproxy/haproxy.cfg
            content: |
              listen marquez
                bind :5443
                maxconn 100
                timeout connect 3s
                timeout client 60s
                timeout server 60s
              {% for name in groups.marquez %}
                server {{ name }} {{ hostvars[name].ansible_host }}:5443 check
              {% endfor %}
        units:
          - {name: haproxy.service, watch: [/etc/haproxy/haproxy.cfg], digest: company}

    - name: The old Airflow has run
      ansible.builtin.command: "{{ item }}"
      changed_when: true
      environment: "{{ network | combine({'PIP_CERT': old ~ '/index-ca.pem'}) }}"
      loop:
        - python3 -m venv {{ old }}/venv
        - "{{ old }}/venv/bin/pip install --quiet --no-deps --no-compile --requirement {{ old }}/requirements.txt"
        - "{{ old }}/airflow db migrate"
        - "{{ old }}/airflow sync-perm"
        - "{{ old }}/airflow users create -u ada -p MADEUP-ada -r Op -f Ada -l Example -e ada@company.test"
        - "{{ old }}/airflow connections add by_hand --conn-type generic --conn-password s3cr3t-by-hand"
        - "{{ old }}/airflow variables set by_hand kept"
        - "{{ old }}/airflow dags reserialize"
        - "{{ old }}/airflow dags test history 2024-07-01"
        - "{{ old }}/airflow dags test history 2024-07-02"
