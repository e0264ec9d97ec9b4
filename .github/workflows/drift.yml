# Fails when a cluster differs from what was last deployed to it, or when that breaks today's policies and grants.
# It changes neither the cluster nor the state.
name: Drift

on:
  schedule:
    - cron: 17 5 * * *
  workflow_dispatch:

permissions: {}

jobs:
  protection:
    if: vars.STACKS
    uses: ./.github/workflows/protection.yml
    with: { suffix: -drift }
    permissions:
      actions: read

  drift:
    needs: protection
    runs-on: ${{ vars.CLUSTER_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.STACKS) }}
    environment: ${{ matrix.stack }}-drift
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - id: setup
        uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Compare
        env:
          STACK: ${{ matrix.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: exec pulumi refresh --stack "$STACK" --preview-only --expect-no-changes --diff
      - name: Check the policies
        if: ${{ !cancelled() && steps.setup.outcome == 'success' }}
        shell: bash
        env:
          STACK: ${{ matrix.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          grants=$(node cli/computectl.js grants --stack "$STACK")
          exec pulumi policy analyze --stack "$STACK" --policy-pack policies ${grants:+--policy-pack-config "$grants"}
