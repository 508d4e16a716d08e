name: Review a change of the WebNN spec
description: Finds the defects that a pull request adds, and shows which calls behave differently.

inputs:
  spec:
    description: The path of the spec's source in the repository.
    default: index.bs
  base:
    description: The revision to compare with. In a pull request's checkout, HEAD^ is its base.
    default: HEAD^

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install webnn-spec
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I, so that Python imports nothing from the pull request's files.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/webnn-spec"
        "$RUNNER_TEMP/webnn-spec/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[js]"
    - name: Find new defects
      shell: bash
      env:
        SPEC: ${{ inputs.spec }}
        BASE: ${{ inputs.base }}
      run: >-
        "$RUNNER_TEMP/webnn-spec/bin/webnn-spec" check --format github --summary "$GITHUB_STEP_SUMMARY"
        --base="$BASE:$SPEC" -- "$SPEC"
    - name: Show what behaves differently
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      env:
        SPEC: ${{ inputs.spec }}
        BASE: ${{ inputs.base }}
      run: >-
        "$RUNNER_TEMP/webnn-spec/bin/webnn-spec" diff --format github --summary "$GITHUB_STEP_SUMMARY"
        --exit-zero -- "$BASE:$SPEC" "$SPEC"
