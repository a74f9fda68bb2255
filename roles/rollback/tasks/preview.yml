---
- name: The dump from before the upgrade is whole
  lineage.stack.rollback_dump:
    job: "{{ __rollback_config.job }}"
    state: compared
  delegate_to: "{{ __rollback_config.secrets_host }}"
  run_once: true  # noqa: run-once[task]
  register: __rollback_dump

- name: The runs that a rollback discards are shown
  lineage.stack.show:
    lines: "{{ [__rollback_target, __rollback_loss] + __rollback_dump.runs | map('string') | map('indent', 2, true) | list }}"
  vars:
    __rollback_target: A rollback returns to {{ __rollback_earlier }}, as of {{ __rollback_dump.time }}.
    __rollback_loss: >-
      It discards {{ __rollback_dump.run_count }} later runs, and every other change to the database since then.
  run_once: true  # noqa: run-once[task]

- name: The loss is confirmed
  lineage.stack.fail:
    msg: >-
      Nothing was changed. To go back to {{ __rollback_dump.time }}, add -e rollback_confirm=true. To undo only a
      later change that needed no migration, undo it in the inventory and run site.yml instead.
  when: not (__rollback_config.confirm or ansible_check_mode)
  run_once: true  # noqa: run-once[task]
