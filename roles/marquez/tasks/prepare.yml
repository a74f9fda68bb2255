---
- name: Marquez's secrets are read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __marquez_config.secrets.wanted }}"
    data: "{{ __marquez_config.secrets.data }}"
  delegate_to: "{{ __marquez_config.secrets.host }}"
  register: __marquez_secrets
  no_log: true

- name: Marquez's images are on the host, and not older than its database
  lineage.stack.marquez_images:
    images: "{{ __marquez_config.images }}"
    source: "{{ __marquez_config.archive }}"
    postgres_data: "{{ __marquez_config.data_dir }}/postgres"
    pull_advice: "{{ __marquez_pull_advice if _docker_engine_result.stale else none }}"
    version: "{{ omit if __marquez_restoring is defined else 'compared' }}"
  register: __marquez_images
