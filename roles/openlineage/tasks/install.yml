---
- name: The gateway's token is known
  ansible.builtin.import_tasks: read_gateway.yml

- name: The relays of removed connections drain
  ansible.builtin.import_tasks: drain.yml

- name: The relays run
  ansible.builtin.import_tasks: deploy.yml

- name: The intakes run
  ansible.builtin.import_tasks: intakes.yml

- name: A restored Marquez gets back the events that it lost
  ansible.builtin.import_tasks: resend.yml
