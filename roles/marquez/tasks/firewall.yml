---
- name: The settings of Marquez's firewall are known
  lineage.stack.settings:
    role: marquez
    view: firewall
  register: __marquez_firewall

# The rules name accounts by number, so these cannot wait for their own roles.
- name: The services that reach Marquez have their accounts
  ansible.builtin.user:
    name: "{{ __marquez_account }}"
    system: true
    home: /nonexistent
    create_home: false
    shell: /usr/sbin/nologin
  loop: "{{ __marquez_firewall.value.accounts | reject('in', __stack_host_facts.accounts | default([])) }}"
  loop_control:
    loop_var: __marquez_account

- name: Only the stack's services and people who log in reach Marquez
  lineage.stack.marquez_firewall:
    ports: "{{ __marquez_firewall.value.ports }}"
    allowed: "{{ __marquez_firewall.value.accounts + __marquez_firewall.value.users }}"
    login: "{{ ansible_user | default(omit, true) }}"
    denied: "{{ __marquez_firewall.value.denied }}"
    denied_units: "{{ __marquez_firewall.value.denied_units }}"
