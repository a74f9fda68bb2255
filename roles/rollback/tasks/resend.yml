---
- name: The events that Marquez's database held are sent again
  ansible.builtin.include_role:
    name: lineage.stack.restore
    tasks_from: resend
  when: __rollback_config.resend and inventory_hostname == __rollback_config.secrets_host

- name: The relays send their last events again
  ansible.builtin.include_role:
    name: lineage.stack.openlineage
    tasks_from: resend
  when: __rollback_config.resend
