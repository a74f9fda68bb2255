---
- name: The report's settings are known
  lineage.stack.settings:
    role: lineage_report
  register: __lineage_report_derived

- name: The host that reads Marquez has the page's libraries
  lineage.stack.ensure:
    packages: [libjs-chart.js, python3-xstatic-dagre]
    network: "{{ __lineage_report_settings.network }}"
  delegate_to: "{{ __lineage_report_settings.host }}"

- name: The monitor's results are read from each host that answers
  lineage.stack.lineage_report:
    days: "{{ __lineage_report_settings.days }}"
    end: "{{ __lineage_report_settings.end }}"
  delegate_to: "{{ item }}"
  loop: "{{ __lineage_report_settings.monitors }}"
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  failed_when: false  # the page names the hosts that are missing from it
  register: __lineage_report_monitors

- name: The report is on the controller
  lineage.stack.lineage_report:
    dest: "{{ __lineage_report_settings.path }}"
    days: "{{ __lineage_report_settings.days }}"
    end: "{{ __lineage_report_settings.end }}"
    stale_hours: "{{ __lineage_report_settings.stale_hours }}"
    environment: "{{ __lineage_report_settings.environment }}"
    marquez: "{{ __lineage_report_settings.marquez }}"
    monitors: "{{ __lineage_report_monitors.results | default([]) }}"
  delegate_to: "{{ __lineage_report_settings.host }}"
  register: __lineage_report_page

- name: The report's place is shown
  lineage.stack.show:
    lines: ["{{ __lineage_report_page.summary }}"]
