---
__lineage_plan_host: "{{ lookup('lineage.stack.settings', 'lineage_plan').hosts | select('in', ansible_play_hosts) | first | default('') }}"
