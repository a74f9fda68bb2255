---
__bundle_settings: "{{ lookup('lineage.stack.settings', 'bundle') }}"
