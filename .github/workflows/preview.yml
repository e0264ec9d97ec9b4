# docs/ci.md lists the variables, environments and secrets that this needs.
name: Preview

on:
  pull_request:
  # For stacks whose environment has no reviewers, and is limited to main.
  workflow_dispatch:
    inputs:
      number:
        description: The pull request that gets the report
        type: number
        required: true
      commit:
        description: The full hash of its commit that you have read. That code gets the stacks' secrets
        type: string
        required: true

permissions: {}

concurrency:
  group: preview-${{ github.event.number || inputs.number }}
  cancel-in-progress: true

jobs:
  protection:
    # GitHub gives a fork's run no secrets.
    if: vars.STACKS && (inputs.commit || github.event.pull_request.head.repo.full_name == github.repository)
    uses: ./.github/workflows/protection.yml
    with:
      suffix: -preview
      commit: ${{ inputs.commit }}
    permissions:
      actions: read

  # It runs the pull request's code, so someone must have read that: a reviewer, or whoever started this by hand.
  preview:
    needs: protection
    if: inputs.commit || needs.protection.outputs.reviewed != '[]'
    runs-on: ${{ vars.PREVIEW_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(inputs.commit && vars.STACKS || needs.protection.outputs.reviewed) }}
    environment: ${{ matrix.stack }}-preview
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      # Pulumi takes longer to compile than to preview. No cache is restored, since unread code could have written it.
      - name: Compile
        run: node --require tsx/cjs tools/compile.ts "$RUNNER_TEMP/compiled"
      - name: Preview
        shell: bash
        working-directory: ${{ runner.temp }}/compiled
        env:
          STACK: ${{ matrix.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        # With exec, because a cancel signals only the step's own process.
        run: exec node cli/computectl.js impact --stack "$STACK" >"$GITHUB_WORKSPACE/impact.md"
      - if: ${{ !cancelled() }}
        run: '[[ ! -e impact.md ]] || tee --append "$GITHUB_STEP_SUMMARY" <impact.md'
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          # By its place in the matrix, since a name such as acme/prod is not valid here.
          name: impact-${{ strategy.job-index }}
          path: impact.md
          overwrite: true
          retention-days: 1

  # Apart from the preview, so that the token that can write never meets the pull request's program.
  comment:
    needs: [protection, preview]
    if: ${{ !cancelled() && needs.preview.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(inputs.commit && vars.STACKS || needs.protection.outputs.reviewed) }}
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: impact-${{ strategy.job-index }}
          merge-multiple: true
      - name: Post the report, over the last one
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.number || inputs.number }}
          MARK: "<!-- computectl impact: ${{ matrix.stack }} -->"
          STACK: ${{ matrix.stack }}
          COMMIT: ${{ github.event.pull_request.head.sha || inputs.commit }}
          LOG: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          [[ -s impact.md ]] || echo "## Stack $STACK: the preview could not run" >impact.md
          printf '%s\n\n%s\n\nFor %s ([log](%s)).\n' "$MARK" "$(<impact.md)" "$COMMIT" "$LOG" >comment.md
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [[ $id ]]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
