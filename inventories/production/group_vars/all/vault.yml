---
# Fill these in, for example from "openssl rand -hex 24". Then, before you commit the file:
#
#   ansible-vault encrypt inventories/production/group_vars/all/vault.yml
vault_warehouse_password: "{{ undef(hint='Set vault_warehouse_password in vault.yml.') }}"
vault_staging_token: "{{ undef(hint='Set vault_staging_token in vault.yml.') }}"
vault_staging_reader_password: "{{ undef(hint='Set vault_staging_reader_password in vault.yml.') }}"
