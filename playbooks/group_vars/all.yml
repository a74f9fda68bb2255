---
# Without it, every task's arguments pass through a temporary file, secrets included. An installed collection has no
# ansible.cfg to say so, and a play reads only the group_vars of its own folder. ansible_ssh_pipelining overrides it.
ansible_pipelining: true
