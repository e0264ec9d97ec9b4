# Deploys one stack, when someone starts it. A rollout that stopped goes on at the next run. See docs/ci.md.
name: Deploy
run-name: Deploy ${{ inputs.stack }}

on:
  workflow_dispatch:
    inputs:
      stack:
        description: One of the repository variable STACKS
        type: string
        required: true

permissions: {}

jobs:
  protection:
    uses: ./.github/workflows/protection.yml
    with:
      stack: ${{ inputs.stack }}
    permissions:
      actions: read

  up:
    needs: protection
    runs-on: ${{ vars.CLUSTER_RUNNER || 'ubuntu-24.04' }}
    # A rollout takes as long as the fleet needs. This is the most that a runner of your own allows.
    timeout-minutes: 7200
    environment: ${{ inputs.stack }}
    concurrency:
      group: deploy-${{ inputs.stack }}
      cancel-in-progress: false
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Deploy
        shell: bash
        env:
          STACK: ${{ inputs.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        # With exec, because a cancel signals only the step's own process.
        run: |
          grants=$(node cli/computectl.js grants --stack "$STACK")
          exec pulumi up --stack "$STACK" --yes --policy-pack policies ${grants:+--policy-pack-config "$grants"}
