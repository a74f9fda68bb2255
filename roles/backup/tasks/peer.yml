---
- name: The hosts whose peer this is can store their copies here
  lineage.stack.backup_receiver:
    senders: "{{ __backup_config.senders }}"
    public: "{{ dict(__backup_senders | zip(__backup_sender_keys)) }}"
  when: __backup_config.senders | length > 0 or __backup_keys.receives
  register: __backup_receiver

- name: The host's archives go to its peer
  when: __backup_config.peer is not none or __backup_keys.linked
  block:
    - name: The way to the backup's peer is known
      lineage.stack.settings:
        role: backup
        view: link
        inputs:
          mine: "{{ __backup_keys }}"
          theirs: "{{ hostvars[__backup_config.peer].__backup_keys if __backup_held is not none else none }}"
      register: __backup_link

    - name: The host knows its peer's address and keys
      lineage.stack.files:
        files: "{{ __backup_link.value.files }}"
      when: __backup_link.value.files | length > 0

    - name: The summary says why no copies go to the peer
      ansible.builtin.set_fact:
        __stack_notices: "{{ __stack_notices | default([]) + __backup_link.value.notices }}"
      when: __backup_link.value.notices | length > 0

    - name: The peer has a first copy
      when: __backup_link.value.on and __backup_config.enabled and not ansible_check_mode
      block:
        - name: A first backup is taken and sent to the peer
          lineage.stack.backup:
            job: "{{ __backup_config.jobs[item] }}"
            peer_only: true
          loop: "{{ __backup_config.components | reject('in', __backup_held or []) }}"
          register: __backup_first
      rescue:
        - name: The verdict says that the peer got no copy
          ansible.builtin.set_fact:
            __stack_problems: "{{ __stack_problems | default([]) + [__backup_problem] }}"
          vars:
            __backup_problem: >-
              {{ __backup_config.peer }} got no copy of the backups of {{ inventory_hostname }}.
              {{ __backup_first.results | select('failed') | map(attribute='msg') | first }}
              Let the account lineage-backup log in there over SSH, or set backup_peer to another host or to none.
