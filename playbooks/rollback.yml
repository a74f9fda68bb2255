---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The last upgrade is undone
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The installed versions are known
      ansible.builtin.import_role:
        name: lineage.stack.stack_host
        tasks_from: recall

    - name: The release, the configuration and the database are those from before
      ansible.builtin.include_role:
        name: lineage.stack.rollback

- name: Marquez has the events since its dump again
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: Marquez was rolled back
      when: __rollback_settings.value.resend and not ansible_check_mode
      block:
        - name: The events that its database held are sent again
          ansible.builtin.include_role:
            name: lineage.stack.restore
            tasks_from: resend
          when: inventory_hostname == __rollback_settings.value.keeper

        - name: The relays send their last events again
          ansible.builtin.include_role:
            name: lineage.stack.openlineage
            tasks_from: resend
          when: "'openlineage' in __stack_plan.roles[inventory_hostname]"

- name: Prove the lineage
  ansible.builtin.import_playbook: parts/prove.yml

- name: Sum up
  ansible.builtin.import_playbook: parts/summary.yml
