---
- name: The company has a CA, and a certificate for its servers
  ansible.builtin.command:
    argv: "{{ [ansible_playbook_python, playbook_dir ~ '/../company_ca.py', company_tls] + company_names }}"
    creates: "{{ company_tls }}/trust.pem"
  environment:
    PYTHONPATH: "{{ playbook_dir }}/../..:{{ playbook_dir }}/../../agent/src"
  delegate_to: localhost
  become: false
