# docs/ci.md lists the variables, environments and secrets that this needs.
name: Preview

on: pull_request

permissions: {}

concurrency:
  group: preview-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  preview:
    # A preview runs the pull request's code, so a fork gets none.
    if: vars.STACKS && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ${{ vars.PREVIEW_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.STACKS) }}
    environment: ${{ matrix.stack }}-preview
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: ./.github/actions/setup
        with:
          kubeconfig: ${{ secrets.KUBECONFIG }}
      - name: Preview
        shell: bash
        env:
          STACK: ${{ matrix.stack }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          grants=() file=grants.${STACK##*/}.json
          [[ ! -e $file ]] || grants=(--grants "$file")
          node cli/computectl.js impact --stack "$STACK" "${grants[@]}" | tee impact.md "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          # By its place in STACKS, since a name such as acme/prod is not valid here.
          name: impact-${{ strategy.job-index }}
          path: impact.md
          overwrite: true
          retention-days: 1

  # Apart from the preview, so that the token that can write never meets the pull request's program.
  comment:
    needs: preview
    if: ${{ !cancelled() && needs.preview.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.STACKS) }}
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: impact-${{ strategy.job-index }}
          merge-multiple: true
      - name: Post the report, over the last one
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.number }}
          MARK: "<!-- computectl impact: ${{ matrix.stack }} -->"
          STACK: ${{ matrix.stack }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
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
