---
__housekeeping_settings: "{{ lookup('lineage.stack.settings', 'housekeeping') }}"
