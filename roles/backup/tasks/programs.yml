---
# A backup is most wanted just before an upgrade, when the host's agent is still the one from before.
- name: It is known whether the host's agent can make this collection's backups
  ansible.builtin.stat:
    path: /opt/lineage-agent/src/lineage_agent/{{ item }}
    get_checksum: false
  loop: [upkeep/backup/copies.py, cli.py]
  register: __backup_agent

- name: An agent that cannot has the programs beside it
  when: __backup_agent.results | map(attribute='stat.exists') == [false, true]
  block:
    - name: The agent's source is known
      lineage.stack.settings:
        role: lineage_agent
      register: __backup_source

    - name: The backup's programs are on the host
      lineage.stack.folder_release:
        root: /opt/lineage-agent/backup-sources
        live: /opt/lineage-agent/backup-src
        folders:
          lineage_agent: "{{ __backup_source.value.source }}"
      register: __backup_programs

    - name: The backup's programs are switched in
      lineage.stack.files:
        files:
          - {path: /opt/lineage-agent/backup-src, state: link, target: "{{ __backup_programs.path }}"}
