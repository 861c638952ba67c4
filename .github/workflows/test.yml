# Checked with actionlint, and not yet run.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.targets }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, targets: test }
          - { os: macos-15, targets: test } # Apple silicon
          - { os: ubuntu-24.04, targets: test-llama test-clients }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - name: Keep the base model's weights
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: model-${{ runner.os }}-${{ hashFiles('applier/model/hub.py') }}
      - name: Let the tests mount a small disk and cut off their network
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.targets }}
