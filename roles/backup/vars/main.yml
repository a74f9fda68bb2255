---
__backup_config: "{{ lookup('lineage.stack.settings', 'backup') }}"
__backup_link: >-
  {{ lookup('lineage.stack.settings', 'backup', 'link', mine=__backup_keys,
            theirs=hostvars[__backup_config.peer].__backup_keys if __backup_held is not none else none) }}
__backup_senders: "{{ __backup_config.senders | map(attribute='name') }}"
__backup_sender_keys: >-
  {{ __backup_senders | map('extract', hostvars, ['__backup_keys', 'own_key']) | map('default', none) }}
# The components of which the peer has a copy. None if there is no peer, or if this play has not prepared it.
__backup_held: >-
  {{ hostvars[__backup_config.peer].__backup_receiver.held[inventory_hostname] | default(none)
     if __backup_config.peer else none }}
