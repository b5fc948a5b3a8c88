# Measures each pull request that changes the agent's set-up, and fails it when that is worse.
# Copy this to .github/workflows/assay.yml. docs/ci.md says what it needs.
name: Assay

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: assay-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  measure:
    # A pull request from a fork or from Dependabot has no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      # The checkout is the merge commit, and its first parent is the base branch. Tasks need their own commits.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install the sandbox and Assay
        env:
          ASSAY_GIT_URL: ${{ vars.ASSAY_GIT_URL }}
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          git clone --depth 1 "${ASSAY_GIT_URL:?Set the repository variable ASSAY_GIT_URL}" "$RUNNER_TEMP/assay"
          cd "$RUNNER_TEMP/assay"
          npm run setup
          npm link

      # Imports and scripts can be anywhere in the repository, so no list of paths would do.
      # This compares the files of every agent. "api" is Assay's own, so it needs no key and runs no hook.
      - name: Look for a change to the set-up
        id: setup
        run: |
          assay context --agents api --arms project --against 'HEAD^1' --json > "$RUNNER_TEMP/context.json"
          echo "changes=$(jq '.changes | length' "$RUNNER_TEMP/context.json")" >> "$GITHUB_OUTPUT"

      # If the runner lacks your project's toolchain, set that up here too.
      - name: Install the agent
        if: steps.setup.outputs.changes != '0'
        run: npm install --global @anthropic-ai/claude-code

      - name: Measure the change
        if: steps.setup.outputs.changes != '0'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: assay run --run-id pull-request --arms native --against 'HEAD^1' --budget 100 --fail-on worse

      - name: Write the reports
        id: reports
        if: ${{ !cancelled() && hashFiles('.assay/runs/pull-request/run.json') != '' }}
        run: |
          for name in comment.md junit.xml report.html; do
            assay report pull-request --out "$RUNNER_TEMP/reports/$name"
          done
          cat "$RUNNER_TEMP/reports/comment.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment on the pull request
        if: ${{ !cancelled() && steps.reports.outcome == 'success' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/reports/comment.md" --edit-last --create-if-none

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.reports.outcome == 'success' }}
        with:
          name: assay-report
          path: ${{ runner.temp }}/reports
