name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/applenotes-build/target
            ~/.cache/huggingface
          key: ${{ matrix.os }}-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - run: .ci/run format tests python javascript shell clippy

  # The one place where the product meets a real Notes.app. Each check runs whatever became of the one before.
  notes-app:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      APPLENOTES_DEEP: "false"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/applenotes-build/target
            ~/.cache/huggingface
          key: ${{ matrix.os }}-install-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - id: install
        run: make install
      # Nobody can answer a prompt here. The runner's image has its other grants in this table too.
      - name: Let the runner script Notes.app
        run: |
          for program in /opt/hca/hosted-compute-agent /opt/hca/start_hca.sh /bin/bash /usr/bin/osascript; do
            sudo sqlite3 "$HOME/Library/Application Support/com.apple.TCC/TCC.db" "
              INSERT OR REPLACE INTO access (service, client, client_type, auth_value, auth_reason, auth_version,
                indirect_object_identifier_type, indirect_object_identifier)
              VALUES ('kTCCServiceAppleEvents', '$program', 1, 2, 3, 1, 0, 'com.apple.Notes')"
          done
      - name: Make notes in Notes.app
        timeout-minutes: 5
        run: |
          open -a Notes
          sleep 15
          osascript -e 'tell application "Notes"
            make new note with properties {body:"<h1>Bicycle</h1><div>The rear tyre has a slow puncture.</div>"}
            make new note with properties {body:"<h1>Blood test</h1><div>Low iron explains the tiredness.</div>"}
            make new note with properties {body:"<h1>Soup</h1><ul><li>Red lentils</li><li>Cumin</li></ul>"}
          end tell'
      - name: Index that store, and search it by meaning
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        timeout-minutes: 15
        run: |
          # Notes saves a while after the script has ended.
          for _ in $(seq 30); do
            applenotes get Soup && break
            sleep 2
          done
          applenotes index
          applenotes status
          applenotes search --json "why am I exhausted?" | jq --exit-status '.results[0].title == "Blood test"'
      - name: Compare Metal with the CPU
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        timeout-minutes: 15
        run: applenotes doctor --bench
      - name: Run each operation on Notes.app
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        timeout-minutes: 20
        run: applenotes self-test
