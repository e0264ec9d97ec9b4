# Give each stack's environment required reviewers: that is the approval. Where your GitHub plan has none, remove
# the push trigger, or every merge deploys. See docs/ci.md.
name: Deploy

on:
  push:
    branches: [main]
  # A rollout that stopped goes on at the next run.
  workflow_dispatch:

permissions: {}

jobs:
  up:
    if: vars.STACKS && github.ref == 'refs/heads/main'
    runs-on: ${{ vars.CLUSTER_RUNNER || 'ubuntu-24.04' }}
    # A rollout takes as long as the fleet needs. This is the most that a runner of your own allows.
    timeout-minutes: 7200
    strategy:
      max-parallel: 1
      matrix:
        stack: ${{ fromJSON(vars.STACKS) }}
    environment: ${{ matrix.stack }}
    concurrency:
      group: deploy-${{ matrix.stack }}
      cancel-in-progress: false
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Deploy
        shell: bash
        env:
          STACK: ${{ matrix.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          grants=() file=grants.${STACK##*/}.json
          [[ ! -e $file ]] || grants=(--policy-pack-config "$file")
          pulumi up --stack "$STACK" --yes --policy-pack policies "${grants[@]}"
