---
- name: The question is known
  lineage.stack.settings:
    role: lineage_ask
  register: __lineage_ask

- name: The graph is asked
  lineage.stack.lineage_question:
    question: "{{ __lineage_ask.value.question }}"
    name: "{{ __lineage_ask.value.name }}"
    at: "{{ __lineage_ask.value.at }}"
    marquez: "{{ __lineage_ask.value.marquez }}"
  delegate_to: "{{ __lineage_ask.value.host }}"
  register: __lineage_ask_response

- name: The answer is shown
  lineage.stack.show:
    lines: >-
      {{ [__lineage_ask_response.answer | to_nice_json] if __lineage_ask.value.format == 'json'
         else __lineage_ask_response[__lineage_ask.value.format] }}
