name: Set up
description: Installs the program and Pulumi, and points both at a cluster.
inputs:
  kubeconfig:
    description: The text of a kubeconfig that has the stack's context.
    required: true
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v7
      with: { node-version: 24, package-manager-cache: false }
    # Without a command, this only installs the CLI.
    - uses: pulumi/actions@v7
      with: { pulumi-version: ^3.277.0 }
    - run: npm ci --include=dev --ignore-scripts --no-audit --no-fund
      shell: bash
    - name: Write the kubeconfig
      shell: bash
      env:
        TEXT: ${{ inputs.kubeconfig }}
      run: |
        umask 077
        printenv TEXT >"$RUNNER_TEMP/kubeconfig"
        echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >>"$GITHUB_ENV"
