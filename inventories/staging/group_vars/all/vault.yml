---
# Give these the values that they have in production's vault.yml. Then, before you commit the file:
#
#   ansible-vault encrypt inventories/staging/group_vars/all/vault.yml
vault_staging_token: "{{ undef(hint='Set vault_staging_token in vault.yml.') }}"
vault_staging_reader_password: "{{ undef(hint='Set vault_staging_reader_password in vault.yml.') }}"
