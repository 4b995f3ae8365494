name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release-${{ github.ref }}

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { cpu: arm64, os: macos-15 }
          - { cpu: x64, os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    env:
      HAS_CERTIFICATE: ${{ secrets.SIGNING_CERTIFICATE != '' }}
      CAN_NOTARISE: ${{ secrets.SIGNING_CERTIFICATE != '' && secrets.NOTARY_PASSWORD != '' }}
      SIGNING_IDENTITY: ${{ secrets.SIGNING_IDENTITY }}
      MACOSX_DEPLOYMENT_TARGET: "12.0"
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the crate's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Import the Developer ID certificate
        if: env.HAS_CERTIFICATE == 'true'
        env:
          CERTIFICATE: ${{ secrets.SIGNING_CERTIFICATE }}
          PASSWORD: ${{ secrets.SIGNING_PASSWORD }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" release.keychain
          security set-keychain-settings release.keychain
          security list-keychains -d user -s release.keychain
          security unlock-keychain -p "$PASSWORD" release.keychain
          security import "$RUNNER_TEMP/certificate.p12" -k release.keychain -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" release.keychain
      - name: Build the packages, and try each
        run: make check-install WAYS="uvx pipx npx archive mcpb"
      - name: Notarise
        if: env.CAN_NOTARISE == 'true'
        env:
          NOTARY_APPLE_ID: ${{ secrets.NOTARY_APPLE_ID }}
          NOTARY_TEAM_ID: ${{ secrets.NOTARY_TEAM_ID }}
          NOTARY_PASSWORD: ${{ secrets.NOTARY_PASSWORD }}
        run: packaging/notarise dist/*.tar.xz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.cpu }}
          path: dist
          overwrite: true

  # Each job from here on runs after a failed Intel build too, and can be run again.
  github:
    needs: build
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: x64
          path: dist
      # Both builds make the same npm launcher and server.json. Without this build, nothing is published.
      - uses: actions/download-artifact@v5
        with:
          name: arm64
          path: dist
      - run: packaging/publish github "${GITHUB_REF_NAME#v}"
        env:
          GH_TOKEN: ${{ github.token }}

  # The registries take their files from the release, so all of them hold the same binary.
  pypi:
    needs: github
    if: ${{ !cancelled() && needs.github.result == 'success' && vars.PUBLISH_TO_PYPI == 'true' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.whl' --dir dist
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true

  npm:
    needs: github
    if: ${{ !cancelled() && needs.github.result == 'success' && vars.PUBLISH_TO_NPM == 'true' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      # Trusted publishing needs npm 11.5.1.
      - uses: actions/setup-node@v5
        with:
          node-version: "24"
          check-latest: true
      - run: gh release download "$GITHUB_REF_NAME" --pattern '*.tgz' --dir dist
        env:
          GH_TOKEN: ${{ github.token }}
      - run: packaging/publish npm "${GITHUB_REF_NAME#v}"

  tap:
    needs: github
    if: ${{ !cancelled() && needs.github.result == 'success' && vars.HOMEBREW_TAP != '' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.HOMEBREW_TAP }}
          token: ${{ secrets.TAP_TOKEN }}
          path: tap
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git -C tap config user.name "github-actions[bot]"
          git -C tap config user.email "github-actions[bot]@users.noreply.github.com"
          packaging/publish tap "${GITHUB_REF_NAME#v}"

  # The MCP registry points to both packages.
  registry:
    needs: [pypi, npm]
    if: ${{ !cancelled() && needs.pypi.result == 'success' && needs.npm.result == 'success' }}
    runs-on: macos-15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - run: brew install mcp-publisher
      - run: gh release download "$GITHUB_REF_NAME" --pattern server.json --dir dist
        env:
          GH_TOKEN: ${{ github.token }}
      - run: packaging/publish registry "${GITHUB_REF_NAME#v}"
