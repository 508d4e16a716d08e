name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: 3.x
      - run: python dev.py webnn-spec generate spec/proposals/space-to-depth.bs --out out --show
      - run: python dev.py webnn-spec generate --check
      - name: Run the kernels, the writer and the commands that start workers
        run: >-
          env -u CI python dev.py pytest -m "" -rs -k "not browser and not newest"
          tests/runtime tests/review/test_writing.py tests/test_platforms.py

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python dev.py ruff check
      - run: python dev.py ruff format --check
      - run: python dev.py mypy
      - run: python dev.py lint-imports
      - run: npm ci && npm ci --prefix examples && npm ci --prefix editors/vscode --ignore-scripts && npm run check
      - name: Run the tests that need no data from outside the repository
        # With CI set, a test fails if that data is missing. Without, it is listed as skipped.
        run: env -u CI python dev.py pytest -n auto -rs
      - name: Compare generated/ with the text of the pin
        run: |
          pin=$(python -c "import tomllib; print('{repository}/{commit}'.format(**tomllib.load(open('spec/pin.toml', 'rb'))))")
          python dev.py webnn-spec generate --check "https://raw.githubusercontent.com/$pin/index.bs"
