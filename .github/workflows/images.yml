# Builds the pods' images, pushes them to your registry, and proposes their digests. See docs/images.md.
name: Images

on:
  schedule:
    - cron: 41 3 * * 1
  workflow_dispatch:

permissions: {}

concurrency:
  group: images
  cancel-in-progress: false

jobs:
  protection:
    if: vars.IMAGE_REGISTRY
    uses: ./.github/workflows/protection.yml
    with: { environment: images }
    permissions:
      actions: read

  publish:
    needs: protection
    runs-on: ${{ vars.IMAGE_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 120
    environment: images
    permissions:
      contents: read
    env:
      RELEASES: ${{ vars.IMAGE_RELEASES }}
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: sigstore/cosign-installer@v4.1.2
        with: { cosign-release: v3.0.4 }
      - uses: anchore/sbom-action/download-syft@v0
        with: { syft-version: v1.44.0 }
      # It runs the packages' own code, so it gets no secret.
      - name: Build
        env:
          LIBVIRT_BASE: ${{ vars.IMAGE_LIBVIRT_BASE }}
          BASE: ${{ vars.IMAGE_BASE }}
          WATCH_BASE: ${{ vars.IMAGE_WATCH_BASE }}
          NOVA_ID: ${{ vars.IMAGE_NOVA_ID }}
          CEPH_REPOSITORY: ${{ vars.IMAGE_CEPH_REPOSITORY }}
          CEPH_KEY: ${{ vars.IMAGE_CEPH_KEY }}
        run: exec images/publish.sh build
      - name: Push and sign
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
          COSIGN_KEY: env://COSIGN_PRIVATE_KEY
          COSIGN_PRIVATE_KEY: ${{ secrets.COSIGN_PRIVATE_KEY }}
          COSIGN_PASSWORD: ${{ secrets.COSIGN_PASSWORD }}
        run: exec images/publish.sh push "$REGISTRY" "$RUNNER_TEMP/digests"
      - uses: actions/upload-artifact@v7
        with:
          name: digests
          path: ${{ runner.temp }}/digests
          if-no-files-found: error

  # The only job that may write to the repository. It builds nothing, and has none of the environment's secrets.
  propose:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: actions/download-artifact@v8
        with: { name: digests, path: images/digests }
      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: exec images/publish.sh propose images/digests
