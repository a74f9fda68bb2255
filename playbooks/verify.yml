---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Prove the lineage
  ansible.builtin.import_playbook: parts/prove.yml

- name: Prove the engines' lineage
  ansible.builtin.import_playbook: parts/prove_engines.yml

- name: Sum up
  ansible.builtin.import_playbook: parts/summary.yml
