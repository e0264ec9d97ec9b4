# yaml-language-server: $schema=../../../docs/stack.schema.json
# Kinds of hardware, for pools to extend. GPUs and SR-IOV need the grant in ../grants.json.
pools:
  gen2:
    abstract: true
    network:
      migration: { interface: ens1f1np1 }
    nova:
      reservedMemoryMiB: 32768

  arm64:
    abstract: true
    tolerations: [{ key: kubernetes.io/arch, value: arm64 }]
    network:
      migration: { interface: enP1p1s0f1np1 }
    # Put in your own builds, with their digests: see docs/images.md.
    images:
      libvirt: registry.example.com/own/libvirt:2025.2-arm64@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      nova: registry.example.com/own/nova:2025.2-arm64@sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
      ssh: registry.example.com/own/nova:2025.2-arm64@sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
      exporter: registry.example.com/own/libvirt-exporter:v2.4.0-arm64@sha256:cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc
    nova:
      cpu: { mode: host-passthrough, models: null }

  gpu:
    abstract: true
    tolerations: [{ key: nvidia.com/gpu, operator: Exists }]
    rollout: { manual: true } # these guests cannot migrate, so choose the moment yourself
    nova:
      pci:
        devices:
          l40s: { vendorId: "10de", productId: "26b9" }
        aliases:
          l40s: { vendorId: "10de", productId: "26b9", deviceType: type-PF }

  nfv:
    abstract: true
    libvirt:
      hugepages: [1Gi]
    nova:
      cpu: { mode: host-passthrough, models: null, sharedSet: "2-7", dedicatedSet: "8-63" }
      allocationRatios: { cpu: 1 }
      pci:
        devices:
          sriov: { interface: ens2f0np0, physicalNetwork: physnet1 }
