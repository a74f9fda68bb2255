---
- name: The agent is installed, with the command lineage-agent
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    environment:
      root: /opt/lineage-agent/releases
      name: env
      lock: "{{ lookup('ansible.builtin.file', __lineage_agent_settings.lock_file) }}"
      switch: [/opt/lineage-agent/env]
    code: "{{ __lineage_agent_code | combine({'switch': ['/opt/lineage-agent/src', '/opt/lineage-agent/backup-src']}) }}"
    files:
      - path: /usr/local/bin/lineage-agent
        template: lineage-agent.j2
        mode: "0755"
  register: _lineage_agent_result
