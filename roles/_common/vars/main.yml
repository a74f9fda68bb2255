---
__common_settings: "{{ lookup('lineage.stack.settings', 'stack_state', in_play=ansible_play_hosts_all) }}"
__common_marquez: "{{ lookup('lineage.stack.settings', 'marquez', host=groups.marquez[0]).secrets }}"
__common_engine: "{{ lookup('lineage.stack.settings', _common_engine) }}"
_common_network: "{{ lookup('lineage.stack.settings', 'stack_host', 'network') }}"
_common_sandbox: "{{ lookup('ansible.builtin.file', role_path ~ '/../_common/files/sandbox.conf') }}"
