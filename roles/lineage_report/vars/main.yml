---
__lineage_report_settings: "{{ __lineage_report_derived.value }}"
