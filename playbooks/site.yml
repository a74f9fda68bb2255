---
# plugins/plugin_utils/steps.py lists the steps of each stage, with their tags.
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Every host can take its part
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The host is checked
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: check_host
      tags: [always]

    - name: The stage check is run
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: steps
      vars:
        _common_steps: "{{ _common_plan.steps.check }}"
      tags: [always]

    - name: The inventory is compared with the hosts
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: compare
      tags: [always]

    - name: The steps' tags are listed for --list-tags
      ansible.builtin.meta: noop
      tags: [never, airflow, airflow_existing, backups, config, dags, examples, gateway, lineage, marquez, metrics, monitor,
             spark, trino, upkeep, verify, verify_engines]

- name: Marquez and the gateways run
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The stage backend is run
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: steps
      vars:
        _common_steps: "{{ _common_installation.steps.backend }}"
      tags: [always]

- name: The relays and Airflow run
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    _postgresql_managed_databases: "{{ lookup('lineage.stack.settings', 'airflow', 'databases', values=_airflow_secrets.secrets) }}"
    # apt installs it while Airflow's environment builds.
    _airflow_more_packages: >-
      {{ ['postgresql-' ~ _common_host.postgresql] if 'postgresql' in _common_plan.roles[inventory_hostname] else [] }}
    _redis_managed_password: "{{ _airflow_secrets.secrets.redis_password }}"
  tasks:
    - name: The stage airflow is run
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: steps
      vars:
        _common_steps: "{{ _common_installation.steps.airflow }}"
      tags: [always]

- name: Other engines report their lineage, and the timers run
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The stage upkeep is run
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: steps
      vars:
        _common_steps: "{{ _common_installation.steps.upkeep }}"
      tags: [always]

- name: The lineage is proven
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The stage proof is run
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: steps
      vars:
        _common_steps: "{{ _common_installation.steps.proof }}"
      tags: [always]

    - name: The play ends with its verdict
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: verdict
      tags: [always]
