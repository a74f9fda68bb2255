---
- name: Servers share the key through a group, and a timer renews the certificate
  lineage.stack.ensure:
    groups: [lineage-tls]
    files:
      - path: /etc/systemd/system/lineage-certificate.service
        template: lineage-certificate.service.j2
      - path: /etc/systemd/system/lineage-certificate.timer
        template: lineage-certificate.timer.j2
    units:
      - name: lineage-certificate.timer

- name: The host has a current certificate
  lineage.stack.host_certificate:
    names: "{{ __tls_settings.names }}"
    generation: "{{ __tls_settings.generation }}"
