---
- name: The host has the agent
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: install

- name: The programs that read an archive are installed
  lineage.stack.ensure:
    packages: "{{ __restore_config.packages }}"
    network: "{{ __restore_config.network }}"
  when: __restore_config.packages | length > 0

- name: The peer's copy is on the controller
  lineage.stack.backup_copy:
    folder: "{{ __restore_config.wanted[item].holder.folder }}"
    name: "{{ __restore_config.wanted[item].holder.name or omit }}"
    component: "{{ item }}"
  delegate_to: "{{ __restore_config.wanted[item].holder.host }}"
  loop: "{{ __restore_config.wanted | dict2items | selectattr('value.holder') | map(attribute='key') }}"
  register: __restore_copies

- name: The archive is whole, fits the inventory, and may be loaded
  lineage.stack.restore:
    job: "{{ __restore_config.jobs[item] }}"
    wanted: >-
      {{ __restore_config.wanted[item] | combine({'path': __restore_copy.fetched, 'name': __restore_copy.path} if __restore_copy else {}) }}
    state: checked
  vars:
    __restore_copy: "{{ __restore_copies.results | selectattr('item', '==', item) | first | default({}) }}"
  loop: "{{ __restore_config.components }}"
  register: __restore_checked

- name: The archives are described
  lineage.stack.show:
    lines: "{{ __restore_checked.results | map(attribute='summary') }}"
