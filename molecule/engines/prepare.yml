---
- name: Spark is installed, as its owner would have done it
  hosts: spark
  gather_facts: false
  become: true
  vars:
    # PyPI's archive holds Spark's launchers and jars. Unpacked, it needs no build and no second copy.
    archive_url: >-
      https://files.pythonhosted.org/packages/46/b2/4e28aaffe28db4745ac5df3ee9115719c1b5da5cce4106bee99c82d1eb2c/pyspark-4.3.0.tar.gz
    archive_sha256: e8c517948eff7088a7aa07449aa8eafa4a15a8d50319de2525a6fd26622476c6
    network: "{{ {'https_proxy': stack_proxy, 'http_proxy': stack_proxy} if stack_proxy is defined else {} }}"
  tasks:
    - name: Spark has an account
      ansible.builtin.user:
        name: spark
        system: true
        home: /var/lib/spark

    - name: Its settings, its launcher and a job are in place
      lineage.stack.ensure:
        files:
          - {path: /opt/spark, state: directory, owner: spark, group: spark}
          - {path: /opt/spark/conf, state: directory, owner: spark, group: spark}
          - path: /opt/spark/conf/spark-defaults.conf
            owner: spark
            group: spark
            content: |
              # The owner's own lines.
              spark.master                   local[1]
              spark.ui.enabled               false
              spark.sql.shuffle.partitions   1
              spark.driver.extraJavaOptions  -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
              spark.extraListeners           org.apache.spark.scheduler.StatsReportListener
          - path: /usr/local/bin/spark-submit
            mode: "0755"
            content: |
              #!/bin/sh
              PYSPARK_PYTHON=/usr/bin/python3 exec /opt/spark/bin/spark-submit "$@"
          - path: /srv/spark/totals.py
            content: "{{ lookup('ansible.builtin.file', 'jobs/totals.py') }}"
          - path: /opt/spark/download-ca.pem
            content: "{{ lookup('ansible.builtin.file', stack_ca_cert) if stack_ca_cert is defined else '' }}"
            quiet: true

    - name: Spark's archive is on its way
      ansible.builtin.get_url:
        url: "{{ archive_url }}"
        checksum: sha256:{{ archive_sha256 }}
        dest: /var/tmp/spark.tar.gz
        mode: "0644"
        timeout: 60
      environment: "{{ network | combine({'SSL_CERT_FILE': '/opt/spark/download-ca.pem'}) }}"
      async: 600
      poll: 0
      register: download

    - name: Java and PostgreSQL's driver are installed
      lineage.stack.ensure:
        packages: [default-jre-headless, libpostgresql-jdbc-java]
        network: "{{ network }}"

    - name: The archive has arrived
      ansible.builtin.async_status:
        jid: "{{ download.ansible_job_id }}"
      register: downloaded
      until: downloaded is finished
      retries: 600
      delay: 1

    # The module unarchive would read the archive three times.
    - name: It is unpacked  # noqa: command-instead-of-module
      ansible.builtin.command:
        argv:
          - tar
          - --extract
          - --file=/var/tmp/spark.tar.gz
          - --directory=/opt/spark
          - --no-same-owner
          - --transform=s,^[^/]*/deps/,,;s,^pyspark-[^/]*/lib,python/lib,
          - --wildcards
          - --no-wildcards-match-slash
          - "*/deps/bin"
          - "*/deps/jars"
          - "*/lib"
        creates: /opt/spark/python/lib/pyspark.zip

    - name: The download is gone
      lineage.stack.ensure:
        files:
          - {path: /var/tmp/spark.tar.gz, state: absent}
          - {path: /opt/spark/download-ca.pem, state: absent}

- name: An Airflow is installed by hand
  ansible.builtin.import_playbook: legacy.yml
