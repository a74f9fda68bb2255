---
__lineage_examples_settings: "{{ lookup('lineage.stack.settings', 'lineage_examples') }}"
__lineage_examples_access: "{{ lookup('lineage.stack.settings', 'lineage_examples', 'access', values=__lineage_examples_keys.secrets) }}"
