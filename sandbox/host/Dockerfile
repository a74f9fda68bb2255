ARG BASE
FROM $BASE

# Debian's official image forbids packages to start services. A VM does not.
# The masked units would act on the kernel and the consoles, which belong to the outer machine.
# A host that is thrown away need not wait for the disk after each file of a package.
RUN echo force-unsafe-io > /etc/dpkg/dpkg.cfg.d/sandbox \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      systemd systemd-sysv dbus openssh-server sudo python3 ca-certificates iproute2 procps \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /usr/sbin/policy-rc.d /etc/ssh/ssh_host_* /var/lib/dbus/machine-id \
 && : > /etc/machine-id \
 && systemctl mask \
      systemd-udevd.service systemd-udevd-control.socket systemd-udevd-kernel.socket systemd-udev-trigger.service \
      systemd-sysctl.service systemd-modules-load.service systemd-pstore.service systemd-random-seed.service \
      systemd-binfmt.service proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount \
      sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount systemd-journald-audit.socket \
      getty.target console-getty.service systemd-logind.service systemd-firstboot.service \
      apt-daily.timer apt-daily-upgrade.timer fstrim.timer \
 && useradd --create-home --shell /bin/bash deploy \
 && install -d -o deploy -g deploy -m 0700 /home/deploy/.ssh \
 && echo 'deploy ALL=(ALL:ALL) NOPASSWD: ALL' > /etc/sudoers.d/deploy \
 && chmod 0440 /etc/sudoers.d/deploy \
 && printf 'HostKey /etc/ssh/ssh_host_ed25519_key\nPasswordAuthentication no\n' > /etc/ssh/sshd_config.d/sandbox.conf

COPY boot.sh /usr/local/sbin/sandbox-boot
COPY docker-mtu.conf /etc/systemd/system/docker.service.d/sandbox-mtu.conf

ENV container=docker
STOPSIGNAL SIGRTMIN+3
CMD ["/bin/sh", "/usr/local/sbin/sandbox-boot"]
