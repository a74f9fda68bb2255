---
- name: What the hosts need is known
  lineage.stack.settings:
    role: bundle
    view: orders
  register: __bundle_orders

- name: The bundle holds the wheels and images
  lineage.stack.bundle:
    path: "{{ __bundle_order.path }}"
    environments: "{{ __bundle_order.environments }}"
    images: "{{ __bundle_order.images }}"
    systems: "{{ __bundle_order.systems }}"
    architecture: "{{ __bundle_order.architecture }}"
    network: "{{ __bundle_order.network }}"
  vars:
    __bundle_order: "{{ __bundle_orders.value[__bundle_path] }}"
  loop: "{{ __bundle_orders.value | list }}"
  loop_control:
    loop_var: __bundle_path
  register: __bundle_made

- name: What the resolution added and moved is shown
  lineage.stack.show:
    lines: "{{ __bundle_made.results | map(attribute='report') | flatten }}"
