#!/bin/bash
# Unpacks images with the nodes' own containerd. Runs as PID 1 of new namespaces, which end containerd with it.
# Usage: fill-image-store.sh NODE_ROOT STORE IMAGE_FOLDER...
set -euo pipefail
root=$1 store=$2

mount --bind -o ro "$root" "$root"
mount -t tmpfs tmpfs "$root/var/lib"
mount --mkdir --bind "$store" "$root/var/lib/containerd"
mount -t proc proc "$root/proc"
for folder in run tmp; do mount -t tmpfs tmpfs "$root/$folder"; done

printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n' >"$root/run/containerd.toml"
chroot "$root" containerd --config /run/containerd.toml &
for image in "${@:3}"; do
  tar --create --dereference -C "$image" . |
    chroot "$root" ctr --connect-timeout 2m --namespace k8s.io images import -
done
kill $!
wait
