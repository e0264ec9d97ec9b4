#!/bin/bash
# A hook of mmdebstrap. Of Debian's last two kernels, it installs the older and leaves the newer in /opt/update.
set -euo pipefail
root=$1
# With this, apt reads the new root's lists. It may only fetch: it would install on the machine.
export APT_CONFIG=$MMDEBSTRAP_APT_CONFIG

mapfile -t kernels < <(apt-cache pkgnames linux-image- | grep -E '\+deb[0-9]+-amd64$' | sort --version-sort | tail -n 2)
((${#kernels[@]} == 2)) || { echo "The mirror must have two kernels, and has: ${kernels[*]}" >&2 && exit 1; }

mkdir "$root/opt/update"
cd "$root/opt/update"
apt-get download "${kernels[@]}"
older=("${kernels[0]}"_*.deb)
chroot "$root" dpkg --install "/opt/update/${older[0]}"
rm "${older[0]}"
