---
- name: The settings are known
  lineage.stack.settings:
    role: lineage_report
  register: __lineage_report_settings

- name: The host that reads Marquez has the page's libraries
  lineage.stack.packages:
    names: [libjs-chart.js, python3-xstatic-dagre]
    network: "{{ __lineage_report_settings.value.network }}"
  delegate_to: "{{ __lineage_report_settings.value.host }}"

- name: The monitor's results are read from each host that answers
  lineage.stack.lineage_report:
    days: "{{ __lineage_report_settings.value.days }}"
    end: "{{ __lineage_report_settings.value.end }}"
  delegate_to: "{{ item }}"
  loop: "{{ __lineage_report_settings.value.monitors }}"
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  failed_when: false  # the page names the hosts that are missing from it
  register: __lineage_report_monitors

- name: The page is on the controller
  lineage.stack.lineage_report:
    dest: "{{ __lineage_report_settings.value.path }}"
    days: "{{ __lineage_report_settings.value.days }}"
    end: "{{ __lineage_report_settings.value.end }}"
    stale_hours: "{{ __lineage_report_settings.value.stale_hours }}"
    environment: "{{ __lineage_report_settings.value.environment }}"
    marquez: "{{ __lineage_report_settings.value.marquez }}"
    monitors: "{{ __lineage_report_monitors.results | default([]) }}"
  delegate_to: "{{ __lineage_report_settings.value.host }}"
  register: __lineage_report_page

- name: The page's place is shown
  ansible.builtin.debug:
    msg: "{{ __lineage_report_page.summary }}"
