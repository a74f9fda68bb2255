---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: lineage_agent
  register: __lineage_agent_settings

- name: The agent's environment is built
  lineage.stack.python_release:
    root: /opt/lineage-agent/releases
    name: env
    lock: "{{ lookup('ansible.builtin.file', __lineage_agent_settings.value.lock_file) }}"
    network: "{{ __stack_host_settings.value.network }}"
  register: __lineage_agent_environment

# The source stays outside the environment, because Airflow imports it too and must not get the agent's libraries.
- name: The agent's source is on the host
  lineage.stack.folder_release:
    root: /opt/lineage-agent/sources
    live: /opt/lineage-agent/src
    folders:
      lineage_agent: "{{ __lineage_agent_settings.value.source }}"
    bytecode: true
  register: __lineage_agent_source

- name: The command lineage-agent runs them
  lineage.stack.files:
    files:
      - path: /opt/lineage-agent/env
        state: link
        target: "{{ __lineage_agent_environment.path }}"
      - path: /opt/lineage-agent/src
        state: link
        target: "{{ __lineage_agent_source.path }}"
      - path: /usr/local/bin/lineage-agent
        template: lineage-agent.j2
        mode: "0755"
  register: __lineage_agent_files

- name: Later roles know that the agent is there
  ansible.builtin.set_fact:
    __lineage_agent_done: true
