---
__stack_host_settings: "{{ lookup('lineage.stack.settings', 'stack_state', in_play=ansible_play_hosts_all) }}"
