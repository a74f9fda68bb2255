---
__lineage_agent_settings: "{{ lookup('lineage.stack.settings', 'lineage_agent') }}"
# The source stays outside the environment, because Airflow imports it too and must not get the agent's libraries.
__lineage_agent_code:
  root: /opt/lineage-agent/sources
  live: /opt/lineage-agent/src
  folders:
    lineage_agent: "{{ __lineage_agent_settings.source }}"
  bytecode: true
