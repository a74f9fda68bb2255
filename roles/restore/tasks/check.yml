---
- name: The host has the agent
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: The programs that read an archive are installed
  lineage.stack.packages:
    names: "{{ __restore_config.packages }}"
    network: "{{ __restore_config.network }}"
  when: __restore_config.packages | length > 0

- name: The archive is whole, fits the inventory, and may be loaded
  lineage.stack.restore:
    job: "{{ __restore_config.jobs[item] }}"
    wanted: "{{ __restore_config.wanted[item] }}"
    state: checked
  loop: "{{ __restore_config.components }}"
  register: __restore_checked

- name: The archives are described
  ansible.builtin.debug:
    msg: "{{ __restore_checked.results | map(attribute='summary') }}"
