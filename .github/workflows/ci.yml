name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        id: python
        with:
          python-version: "3.11" # The oldest that is supported. The tests install newer ones.

      # The tests install the real hosts with npm.
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "20"
          package-manager-cache: false

      # They install PostgreSQL, other Pythons and actionlint from conda-forge.
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          micromamba-version: 2.9.0-0
          init-shell: none
          generate-run-shell: false

      # Ubuntu's AppArmor denies these to an ordinary user. The tests need them to keep the hosts off the network,
      # and to mount a small disk.
      - name: Allow user namespaces
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          unshare --map-root-user --net --mount true

      # Ubuntu's own package is a snap, so the dashboard's tests use the one in the runner's image.
      - name: Check for Chromium
        run: chromium --version

      - name: Install Wine, to run Python for Windows
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends wine wine64 binutils

      # A tool counts as installed once its folder is there, so a cache that was made from other pins is not restored.
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .tools
          key: >-
            tools-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{
            hashFiles('requirements.lock', 'training/requirements.txt', 'tests/real/**/*.py') }}

      - name: Run every check
        run: .ci/run

  quick:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13" # The newest with an ONNX Runtime on all three.

      # The first run stays in the runner's home, so the second is an upgrade.
      - name: Install in Windows PowerShell
        if: runner.os == 'Windows'
        shell: powershell
        run: scripts/install --dry-run

      - name: Install in PowerShell, and send an event through the hook
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          scripts/install --yes claude-code
          & "$HOME/.local/bin/dormouse" doctor
          & "$HOME/.local/bin/dormouse" worker stop

      - name: Run the quick checks
        if: ${{ !cancelled() }}
        shell: bash
        run: scripts/test --quick
