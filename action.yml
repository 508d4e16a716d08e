name: Review a change of the WebNN spec
description: Shows what a pull request changes for callers, what it breaks and what it fixes.

inputs:
  spec:
    description: The path of the spec's source in the repository.
    default: index.bs
  base:
    description: The revision to compare with. In a pull request's checkout, HEAD^ is its base.
    default: HEAD^
  strict:
    description: With "true", the job also fails if something could not be examined, or a waiver is stale.
    default: "false"
  trust:
    description: >-
      Whose webnn-spec.toml may name kernels, which are run as Python: "base", "none", or "spec" for
      the pull request's own.
    default: base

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
    - name: Review the change
      shell: bash
      env:
        SPEC: ${{ inputs.spec }}
        BASE: ${{ inputs.base }}
        TRUST: ${{ inputs.trust }}
        STRICT: ${{ inputs.strict == 'true' && 'yes' || '' }}
      run: >-
        "$RUNNER_TEMP/webnn-spec/bin/webnn-spec" review --format github --summary "$GITHUB_STEP_SUMMARY"
        --trust="$TRUST" ${STRICT:+--strict} --base="$BASE:$SPEC" -- "$SPEC"
