---
__pgbouncer_settings: "{{ lookup('lineage.stack.settings', 'pgbouncer') }}"
