---
- name: A stand-in for S3 and Secrets Manager runs
  hosts: solo
  gather_facts: false
  become: true
  tasks:
    - name: Its files are in place
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: /opt/aws/
        mode: "0644"
        directory_mode: "0700"
      loop: [aws.py, aws_secrets.json, aws_requirements.txt]

    - name: The host's uv is found
      ansible.builtin.find:
        paths: /opt/lineage-stack
        patterns: uv
        recurse: true
      register: uv

    - name: Its packages are installed
      ansible.builtin.command:
        argv:
          - "{{ uv.files[0].path }}"
          - pip
          - install
          - --python=/usr/bin/python3
          - --target=/opt/aws/packages
          - --requirements=/opt/aws/aws_requirements.txt
          - --no-cache
        creates: /opt/aws/packages/moto
      environment:
        https_proxy: "{{ stack_proxy | default('') }}"
        SSL_CERT_FILE: /etc/ssl/certs/ca-certificates.crt

    - name: Its service runs
      lineage.stack.ensure:
        files:
          - path: /etc/systemd/system/aws.service
            content: |
              [Service]
              Environment=PYTHONPATH=/opt/aws/packages AWS_EC2_METADATA_DISABLED=true
              RuntimeDirectory=aws
              RuntimeDirectoryMode=0700
              ExecStart=/usr/bin/python3 /opt/aws/aws.py 9000 /run/aws/keys.json
              [Install]
              WantedBy=multi-user.target
        units: [{name: aws.service}]
