name: Move the pin

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency: pin

jobs:
  # The job that reads the spec cannot write, and the job that writes runs none of the project's code.
  move:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: webmachinelearning/webnn
          path: upstream
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Regenerate
        run: |
          mkdir "$RUNNER_TEMP/move"
          python dev.py webnn-spec pin upstream --format markdown --exit-zero > "$RUNNER_TEMP/move/report.md"
          git add --all spec generated
          git diff --cached --binary > "$RUNNER_TEMP/move/move.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: move
          path: ${{ runner.temp }}/move

  propose:
    needs: move
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: write
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: move
          path: ${{ runner.temp }}/move
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -s "$RUNNER_TEMP/move/move.patch" ] || exit 0
          git apply --index "$RUNNER_TEMP/move/move.patch"
          # One branch for each text of the spec, so that work done on an earlier one is never overwritten.
          branch="pin/$(sed -n 's/^sha256 = "\([0-9a-f]\{12\}\).*/\1/p' spec/pin.toml)"
          [ -z "$(gh pr list --head "$branch" --state all --json number --jq '.[].number')" ] || exit 0
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --message "Move the pin"
          git push --force origin "HEAD:refs/heads/$branch"
          gh pr create --head "$branch" --title "Move the pin" --body-file "$RUNNER_TEMP/move/report.md"
          # A pull request that a workflow opens starts no other workflow by itself.
          gh workflow run ci.yml --ref "$branch"
