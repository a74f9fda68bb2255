---
- name: Trino is installed, as its owner would have done it
  hosts: trino_coordinator
  gather_facts: false
  become: true
  vars:
    release: trino-server-476
    archive_url: https://repo.maven.apache.org/maven2/io/trino/trino-server/476/{{ release }}.tar.gz
    archive_sha256: cfd5accde17e8ebd251eeeb78aed1f490e77bb3a164d95a0f454bf8a7c1cbd3f
    # A sixth of the archive. PostgreSQL's connector does not start without geospatial.
    plugins: [geospatial, memory, openlineage, password-authenticators, postgresql, tpch]
    parts: "{{ ['bin', 'lib'] + plugins | map('regex_replace', '^', 'plugin/') | list }}"
    company_names: ["{{ ansible_host }}"]
    both_servers: |
      discovery.uri=http://127.0.0.1:8080
      internal-communication.shared-secret=MADEUP-between-the-servers
    jvm: |
      -Xmx1500m
      -XX:TieredStopAtLevel=1
      -XX:+ExitOnOutOfMemoryError
      -Djdk.attach.allowAttachSelf=true
    unit: |
      [Install]
      WantedBy=multi-user.target

      [Service]
      User=trino
      SuccessExitStatus=143
      LimitNOFILE=131072
    cache: "{{ lookup('ansible.builtin.env', 'XDG_CACHE_HOME') or '~/.cache' | expanduser }}/lineage-stack-tests"
    trimmed: "{{ cache }}/{{ release }}-{{ (parts | join | hash('sha256'))[:8] }}.tar"
    work: "{{ trimmed }}.work"
    network: "{{ {'https_proxy': stack_proxy, 'http_proxy': stack_proxy} if stack_proxy is defined else {} }}"
  tasks:
    - name: The controller has the parts of Trino that the tests need
      when: trimmed is not file or work is directory
      delegate_to: localhost
      become: false
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      block:
        - name: The download has a folder
          ansible.builtin.file:
            path: "{{ work }}"
            state: directory
            mode: "0755"

        - name: Trino's archive has arrived
          ansible.builtin.get_url:
            url: "{{ archive_url }}"
            checksum: sha256:{{ archive_sha256 }}
            dest: "{{ work }}/whole.tar.gz"
            mode: "0644"
            timeout: 60

        # The plugins share jars as hard links, so all are unpacked. Only a whole archive gets the cache's name.
        - name: It is trimmed
          ansible.builtin.command:
            argv: "{{ item }}"
            chdir: "{{ work }}"
            creates: "{{ trimmed }}"
          loop:
            - [tar, --extract, --file=whole.tar.gz, --no-same-owner]
            - "{{ ['tar', '--create', '--file=trimmed.tar', '--directory=' ~ release] + parts }}"
            - [mv, trimmed.tar, "{{ trimmed }}"]

        - name: The download is gone
          ansible.builtin.file:
            path: "{{ work }}"
            state: absent

    - name: There is a certificate
      ansible.builtin.import_tasks: ../company_ca.yml

    - name: Trino has an account
      ansible.builtin.user:
        name: trino
        system: true
        home: /var/lib/trino

    - name: Java, and the settings and units of a coordinator with logins and of a worker, are in place
      lineage.stack.ensure:
        packages: [openjdk-25-jre-headless]
        network: "{{ network }}"
        files:
          - {path: /opt/trino, state: directory}
          - {path: /etc/trino, state: directory, owner: trino, group: trino}
          - {path: /etc/trino/catalog, state: directory, owner: trino, group: trino}
          - path: /etc/trino/node.properties
            content: |
              node.environment=team
              node.data-dir=/var/lib/trino
          - path: /etc/trino/config.properties
            content: |
              {{ both_servers }}
              coordinator=true
              node-scheduler.include-coordinator=false
              http-server.https.enabled=true
              http-server.https.port=8443
              http-server.https.keystore.path=/etc/trino/host.pem
              http-server.authentication.type=PASSWORD
          - path: /etc/trino/host.pem
            content: "{{ lookup('ansible.builtin.file', company_tls ~ '/host.pem') }}"
            group: trino
            mode: "0640"
          - {path: /etc/trino/ca.pem, content: "{{ lookup('ansible.builtin.file', company_tls ~ '/ca.pem') }}"}
          - path: /etc/trino/password-authenticator.properties
            content: |
              password-authenticator.name=file
              file.password-file=/etc/trino/passwords
          # PBKDF2 of the password in login_at_trino.
          - path: /etc/trino/passwords
            content: |
              etl:1000:4d41444555502d73616c74:6e49bca802a9565aca56c68866448aefe7125dac
          - {path: /etc/trino/jvm.config, content: "{{ jvm }}"}
          - {path: /etc/trino-worker, state: directory}
          - {path: /etc/trino-worker/jvm.config, content: "{{ jvm }}"}
          - path: /etc/trino-worker/node.properties
            content: |
              node.environment=team
              node.data-dir=/var/lib/trino/worker
          - path: /etc/trino-worker/config.properties
            content: |
              {{ both_servers }}
              coordinator=false
              http-server.http.port=8081
              catalog.config-dir=/etc/trino/catalog
          - {path: /etc/trino/catalog/memory.properties, content: "connector.name=memory\n"}
          - {path: /etc/trino/catalog/tpch.properties, content: "connector.name=tpch\n"}
          # Airflow and dbt know this server as 127.0.0.1. Without the last three lines, Trino hides a plain numeric.
          - path: /etc/trino/catalog/warehouse.properties
            group: trino
            mode: "0640"
            content: |
              connector.name=postgresql
              connection-url=jdbc:postgresql://{{ hostvars.solo.ansible_host }}:5432/shop
              connection-user=shop
              connection-password=MADEUP-shop
              decimal-mapping=allow_overflow
              decimal-default-scale=4
              decimal-rounding-mode=HALF_UP
          - path: /etc/systemd/system/trino.service
            content: "{{ unit }}ExecStart=/opt/trino/bin/launcher run --etc-dir /etc/trino\n"
          - path: /etc/systemd/system/trino-worker.service
            content: "{{ unit }}ExecStart=/opt/trino/bin/launcher run --etc-dir /etc/trino-worker\n"

    - name: Trino is unpacked
      ansible.builtin.unarchive:
        src: "{{ trimmed }}"
        dest: /opt/trino
        extra_opts: [--no-same-owner]
        creates: /opt/trino/plugin/tpch

    # Nothing waits for it: it starts while the stack is deployed.
    - name: Trino is started
      ansible.builtin.systemd_service:
        name: "{{ item }}"
        state: started
        enabled: true
        daemon_reload: true
      loop: [trino.service, trino-worker.service]
