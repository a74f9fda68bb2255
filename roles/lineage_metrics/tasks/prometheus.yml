---
- name: The host's CA is read
  lineage.stack.secrets:
    generate: false
  register: __lineage_metrics_ca

- name: The host's targets are known
  ansible.builtin.set_fact:
    __lineage_metrics_own:
      targets: "{{ __lineage_metrics_settings.targets }}"
      ca_cert: "{{ __lineage_metrics_ca.ca_cert | default('', true) }}"

# That host is not the stack's, so it gets only Ansible's own modules.
- name: Prometheus has its files
  delegate_to: "{{ __lineage_metrics_scraper.host }}"
  run_once: true  # noqa: run-once[task]
  block:
    - name: Prometheus has a folder for this stack
      ansible.builtin.file:
        path: "{{ __lineage_metrics_scraper.folder }}"
        state: directory
        mode: "0755"

    - name: Prometheus has the password
      ansible.builtin.copy:
        dest: "{{ __lineage_metrics_scraper.folder }}/password"
        content: "{{ __lineage_metrics_password }}"
        group: "{{ __lineage_metrics_scraper.group }}"
        mode: "0640"
      diff: false

    - name: Prometheus has the scrape configuration, the CAs, the targets and the rules
      ansible.builtin.copy:
        dest: "{{ __lineage_metrics_scraper.folder }}/{{ item }}"
        content: "{{ __lineage_metrics_files[item] }}"
        mode: "0644"
      loop: [scrape.yml, ca.pem, targets.json, rules.yml]
      vars:
        __lineage_metrics_files:
          scrape.yml: "{{ lookup('ansible.builtin.template', 'scrape.yml.j2') }}"
          ca.pem: "{{ __lineage_metrics_all | map(attribute='ca_cert') | join }}"
          targets.json: "{{ __lineage_metrics_all | map(attribute='targets') | flatten | to_nice_json }}\n"
          rules.yml: "{{ lookup('ansible.builtin.file', role_path ~ '/../lineage_monitor/files/prometheus-rules.yml') }}\n"

- name: The host's metrics can be read from where the scrape configuration is
  ansible.builtin.uri:
    url: "{{ __lineage_metrics_settings.url }}/{{ item }}"
    url_username: prometheus
    url_password: "{{ __lineage_metrics_password }}"
    force_basic_auth: true
    ca_path: "{{ __lineage_metrics_scraper.folder }}/ca.pem"
    use_proxy: false
    return_content: "{{ item is match('postgresql/') }}"
  register: __lineage_metrics_read
  failed_when: __lineage_metrics_read.status != 200 or 'pg_up 0' in __lineage_metrics_read.content | default('')
  delegate_to: "{{ __lineage_metrics_scraper.host }}"
  loop: "{{ __lineage_metrics_settings.targets | map(attribute='labels.source') }}"
  throttle: 8  # sshd allows ten sessions on one connection
  when: not ansible_check_mode
