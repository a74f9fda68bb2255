---
# An Airflow as its owner set it up, with none of the collection's roles: a virtualenv, SQLite and one sandboxed unit.
# -e legacy_installer=pip takes real pip, which is several times slower.
- name: An Airflow is installed by hand
  hosts: legacy
  gather_facts: false
  become: true
  vars:
    legacy_root: /srv/airflow
    legacy_installers:
      pip: ["{{ legacy_root }}/venv/bin/pip", install, --no-cache-dir]
      uv: [/opt/uv/bin/uv, pip, install, --no-cache, --python, "{{ legacy_root }}/venv/bin/python"]
    legacy_proxy: "{{ {'https_proxy': stack_proxy, 'http_proxy': stack_proxy} if stack_proxy is defined else {} }}"
    legacy_trust: "{{ {'PIP_CERT': '/opt/index-ca.pem', 'SSL_CERT_FILE': '/opt/index-ca.pem'} if stack_ca_cert is defined else {} }}"
  environment: "{{ legacy_proxy | combine(legacy_trust) }}"
  tasks:
    - name: Python can create environments
      lineage.stack.ensure:
        packages: [python3-venv, postgresql]
        network: "{{ legacy_proxy }}"

    - name: Airflow has an account
      ansible.builtin.user:
        name: flow
        system: true
        home: "{{ legacy_root }}"

    - name: It has a virtualenv
      ansible.builtin.command:
        argv: [runuser, -u, flow, --, python3, -m, venv, "{{ legacy_root }}/venv"]
        creates: "{{ legacy_root }}/venv/bin/pip"

    - name: Its settings, a DAG and a unit are written
      lineage.stack.ensure:
        files:
          - path: "{{ legacy_root }}/constraints.txt"
            content: "{{ lookup('ansible.builtin.file', lock) | regex_findall('(?m)^([a-z].*==.*) .$') | join('\n') }}\n"
            quiet: true
          - path: "{{ legacy_root }}/{name}"
            each: [{name: home}, {name: pipelines}]
            state: directory
            owner: flow
            group: flow
          - path: "{{ legacy_root }}/home/airflow.cfg"
            owner: flow
            group: flow
            mode: "0600"
            content: |
              [core]
              load_examples = False
              [scheduler]
              scheduler_zombie_task_threshold = 45
          - path: /opt/index-ca.pem
            content: "{{ lookup('ansible.builtin.file', stack_ca_cert) if stack_ca_cert is defined else '' }}"
            quiet: true
          - path: /usr/local/sbin/snapshot
            content: "{{ lookup('ansible.builtin.file', 'snapshot.py', rstrip=false) }}"
            mode: "0755"
          - path: /etc/default/airflow
            content: |
              # Not the folder that airflow.cfg implies.
              AIRFLOW__CORE__DAGS_FOLDER="{{ legacy_root }}/pipelines"
              AIRFLOW_CONN_SHOP=postgres://shop:shop-password@127.0.0.1:5432/shop
          - path: "{{ legacy_root }}/pipelines/nightly.py"
            owner: flow
            group: flow
            content: |
              from airflow import DAG
              from airflow.operators.bash import BashOperator

              with DAG("nightly", schedule=None, is_paused_upon_creation=False):
                  BashOperator(task_id="work", bash_command="sleep ${WORK_SECONDS:-20}")
          - path: "{{ legacy_root }}/pipelines/shop.py"
            owner: flow
            group: flow
            content: "{{ lookup('ansible.builtin.file', 'legacy_shop.py', rstrip=false) }}"
          - path: /etc/systemd/system/airflow-scheduler.service
            content: |
              [Service]
              User=flow
              Environment=AIRFLOW_HOME={{ legacy_root }}/home PATH={{ legacy_root }}/venv/bin:/usr/bin:/bin
              EnvironmentFile=/etc/default/airflow
              ExecStart={{ legacy_root }}/venv/bin/airflow scheduler --skip-serve-logs
              Restart=on-failure
              ProtectSystem=strict
              ReadWritePaths={{ legacy_root }}
              PrivateTmp=yes
              NoNewPrivileges=yes

              [Install]
              WantedBy=multi-user.target
      vars:
        lock: "{{ playbook_dir }}/../../roles/airflow/files/locks/airflow-2.11.2.txt"

    - name: The host has uv
      ansible.builtin.command:
        argv: ["{{ legacy_root }}/venv/bin/pip", install, --no-cache-dir, --target, /opt/uv, uv]
        creates: /opt/uv/bin/uv
      environment:
        PYTHONDONTWRITEBYTECODE: "1"
      when: legacy_installer | default('uv') == 'uv'

    - name: Airflow is installed
      ansible.builtin.command:
        argv: >-
          {{ ['runuser', '-u', 'flow', '--'] + legacy_installers[legacy_installer | default('uv')]
             + ['--constraint', 'constraints.txt', 'apache-airflow[postgres]==2.11.2'] }}
        chdir: "{{ legacy_root }}"
        creates: "{{ legacy_root }}/venv/bin/airflow"

    - name: Its DAGs have a warehouse
      lineage.stack.ensure:
        postgresql:
          databases: [{name: shop, user: shop, password: shop-password}]

    - name: It has a database
      ansible.builtin.command:
        argv: [runuser, -u, flow, --, "{{ legacy_root }}/venv/bin/airflow", db, migrate]
        chdir: "{{ legacy_root }}"
        creates: "{{ legacy_root }}/home/airflow.db"
      environment:
        AIRFLOW_HOME: "{{ legacy_root }}/home"

    - name: Its scheduler runs
      ansible.builtin.systemd_service:
        name: airflow-scheduler.service
        state: started
        enabled: true
        daemon_reload: true

    - name: Its state is kept for the tests
      ansible.builtin.shell:
        cmd: /usr/local/sbin/snapshot > /root/before.json
        creates: /root/before.json
