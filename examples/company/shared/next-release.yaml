# yaml-language-server: $schema=../../../docs/stack.schema.json
# For a canary to extend. Upgrade the control plane first.
pools:
  next-release:
    abstract: true
    release: "2026.1"
    # This release has no default images. Put in your own builds, with their digests.
    images:
      libvirt: registry.example.com/own/libvirt:2026.1@sha256:dddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddd
      nova: registry.example.com/own/nova:2026.1@sha256:eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee
