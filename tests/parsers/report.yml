---
- name: Write the report's gateway as the monitor's role does, into a folder
  hosts: airflow
  gather_facts: false
  vars_files: ["{{ roles_folder }}/lineage_monitor/vars/main.yml"]
  tasks:
    - name: The configuration and the logins are written
      lineage.stack.ensure:
        files:
          - path: "{{ out }}/nginx.conf"
            each: "{{ __lineage_monitor_report }}"
            template: "{{ roles_folder }}/gateway/templates/nginx.conf.j2"
        logins:
          path: "{{ out }}/readers"
          group: "{{ own_group }}"
          passwords: "{{ __lineage_monitor_settings.report.logins.passwords }}"
          admin_file: "{{ out }}/admin.password"
      loop: [first, again]
      register: written

    - name: The generated password stays
      ansible.builtin.assert:
        that: written.results | map(attribute='changed') == [true, false]
