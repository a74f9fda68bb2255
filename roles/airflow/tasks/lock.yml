---
- name: The settings have no faults
  lineage.stack.settings:
    role: airflow
    view: lock_order
  register: __airflow_order

- name: The host that resolves is ready
  when: not __airflow_order.value.offline
  block:
    - name: The host is checked
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: check

    - name: The host trusts the index's CA
      ansible.builtin.import_role:
        name: lineage.stack.stack_host
        tasks_from: deploy

    - name: The DAGs are fetched from git
      ansible.builtin.include_tasks: git.yml
      when: __airflow_config.code.git is not none

- name: The Python requirements are read
  lineage.stack.python_recipes:
    requirements: "{{ __airflow_git.requirements | default(none) }}"
    repository: "{{ __airflow_git.repository | default(none) }}"
    system: "{{ __airflow_order.value.offline.system | default(_common_host.system) }}"
    renewing: true
  register: __airflow_asked

- name: The host's lock is extended to every supported Python
  lineage.stack.python_lock:
    recipes: "{{ __airflow_asked.recipes }}"
    python: "{{ __airflow_asked.python }}"
    other_pythons: "{{ __airflow_order.value.pythons | difference([__airflow_asked.python]) | sort }}"
    system_packages: "{{ __airflow_system_packages }}"
    network: "{{ _common_network }}"
  when: not __airflow_order.value.offline
  register: __airflow_on_host

- name: The controller has the lock file
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    __airflow_locked: "{{ __airflow_on_controller if __airflow_order.value.offline else __airflow_on_host }}"
  delegate_to: localhost
  block:
    - name: The controller resolves for hosts that have no index
      lineage.stack.python_lock:
        recipes: "{{ __airflow_asked.recipes }}"
        python: "{{ __airflow_asked.python }}"
        other_pythons: "{{ __airflow_order.value.pythons | difference([__airflow_asked.python]) | sort }}"
        machine: "{{ __airflow_order.value.offline.machine }}"
        keep: false
        network: "{{ __airflow_order.value.offline.network }}"
      when: __airflow_order.value.offline is not none
      register: __airflow_on_controller

    - name: The lock file is written
      ansible.builtin.copy:
        content: "{{ __airflow_locked.locks.airflow }}\n"
        dest: "{{ __airflow_order.value.path }}"
        mode: "0644"

    - name: What the resolution added and moved is shown
      lineage.stack.show:
        lines: "{{ __airflow_locked.report + [__airflow_order.value.closing] }}"
