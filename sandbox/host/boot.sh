#!/bin/sh
set -eu

# Docker mounts cgroups read-only: one mount on v2, one for each controller on v1.
# The cgroup namespace is private, so these show this host's own subtree alone.
for target in $(findmnt --noheadings --list --types cgroup,cgroup2 --output TARGET); do
    mount -o remount,bind,rw "$target"
done

# systemd does this on a VM and skips it in a container. Units with credentials need it.
mount --make-rshared /

[ -f /etc/ssh/ssh_host_ed25519_key ] || ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
# PostgreSQL's package brings a key, which a warm image must not hand to all its hosts.
[ ! -x /usr/sbin/make-ssl-cert ] || make-ssl-cert generate-default-snakeoil

# Debian 13's systemd wants consent to run on cgroup v1. On v2 the word has no effect.
exec /lib/systemd/systemd SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1
