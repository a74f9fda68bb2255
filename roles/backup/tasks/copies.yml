---
- name: The keys are known
  ansible.builtin.import_tasks: keys.yml

- name: The hosts whose peer this is can store their copies here
  lineage.stack.backup_receiver:
    senders: "{{ __backup_config.senders }}"
    public: "{{ dict(__backup_senders | zip(__backup_sender_keys)) }}"
  when: __backup_config.senders | length > 0 or __backup_keys.receives
  register: __backup_receiver

- name: The host's archives go to its peer
  when: __backup_config.peer is not none or __backup_keys.linked
  block:
    - name: The host knows its peer's address and keys
      lineage.stack.ensure:
        files: "{{ __backup_link.files }}"
      when: __backup_link.files | length > 0

    - name: The verdict says why no copies go to the peer
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: note
      vars:
        _common_notices: "{{ __backup_link.notices }}"
      when: __backup_link.notices | length > 0

    - name: The peer has a first copy
      when: __backup_link.on and __backup_config.enabled and not ansible_check_mode
      block:
        - name: A first backup is taken and sent to the peer
          lineage.stack.backup:
            job: "{{ __backup_config.jobs[item] }}"
            peer_only: true
          loop: "{{ __backup_config.components | reject('in', __backup_held or []) }}"
      rescue:
        - name: The verdict says that the peer got no copy
          ansible.builtin.import_role:
            name: lineage.stack._common
            tasks_from: note
          vars:
            _common_problems:
              - >-
                {{ __backup_config.peer }} got no copy of the backups of {{ inventory_hostname }}, as the error above says.
                Let the account lineage-backup log in there over SSH, or set backup_peer to another host or to none.
