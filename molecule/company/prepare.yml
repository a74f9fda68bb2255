---
- name: The company has an issuer and a mail server
  hosts: office
  gather_facts: false
  become: true
  vars:
    company_names: ["{{ office }}"]
    network: "{{ {'https_proxy': stack_proxy, 'http_proxy': stack_proxy} if stack_proxy is defined else {} }}"
    release: keycloak-quarkus-dist-26.7.3.tar.gz
    cache: "{{ lookup('ansible.builtin.env', 'XDG_CACHE_HOME') or '~/.cache' | expanduser }}/lineage-stack-tests"
  tasks:
    - name: There is a certificate
      ansible.builtin.import_tasks: ../company_ca.yml

    - name: The controller has Keycloak
      delegate_to: localhost
      become: false
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      block:
        - name: The download has a folder
          ansible.builtin.file:
            path: "{{ cache }}"
            state: directory
            mode: "0755"

        - name: Keycloak's archive has arrived
          ansible.builtin.get_url:
            url: https://repo.maven.apache.org/maven2/org/keycloak/keycloak-quarkus-dist/26.7.3/{{ release }}
            checksum: sha256:77657f30b7e90d70f727712ce1c967f430fd6a5e9f458d32d8c6df0635345f47
            dest: "{{ cache }}/{{ release }}"
            mode: "0644"
            timeout: 60

    - name: Keycloak is unpacked
      ansible.builtin.unarchive:
        src: "{{ cache }}/{{ release }}"
        dest: /opt
        creates: /opt/keycloak-26.7.3

    - name: Both run
      lineage.stack.ensure:
        network: "{{ network }}"
        packages: [default-jre-headless, opensmtpd]
        files:
          - path: /etc/company.pem
            content: "{{ lookup('ansible.builtin.file', company_tls ~ '/host.pem') }}\n"
            mode: "0600"
          - path: /etc/smtpd.conf
            content: |
              pki company cert "/etc/company.pem"
              pki company key "/etc/company.pem"
              table logins { airflow = "{{ lookup('ansible.builtin.pipe', 'openssl passwd -6 -salt test MADEUP-mail') }}" }
              listen on 0.0.0.0 port 587 tls-require pki company auth <logins>
              action keep maildir "/home/deploy/mail" virtual { "@" = deploy }
              match from auth for domain company.test action keep
          - path: /opt/keycloak-26.7.3/data/import/company.json
            template: "{{ playbook_dir }}/realm.json.j2"
          - path: /etc/systemd/system/keycloak.service
            content: |
              [Service]
              ExecStart=/opt/keycloak-26.7.3/bin/kc.sh start-dev --import-realm --http-host=0.0.0.0 \
                --https-certificate-file=/etc/company.pem --https-certificate-key-file=/etc/company.pem
              [Install]
              WantedBy=multi-user.target
        units:
          - {name: opensmtpd.service, digest: company}
          - {name: keycloak.service, url: "http://127.0.0.1:8080/realms/company"}
        timeout: 600
