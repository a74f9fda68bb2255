---
argument_specs:
  main:
    short_description: Give the host a private CA and a certificate that renews itself
    options:
      tls_generation:
        type: int
        default: 1
        description: Raise it by one to replace the host's CA and keys.
      tls_extra_names:
        type: list
        elements: str
        default: []
        description: More names and addresses for the certificate.
