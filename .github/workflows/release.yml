name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        os: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    env:
      HAS_CERTIFICATE: ${{ secrets.SIGNING_CERTIFICATE != '' }}
      SIGNING_IDENTITY: ${{ secrets.SIGNING_IDENTITY }}
      MACOSX_DEPLOYMENT_TARGET: "12.0"
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the crate's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup default 1.95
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
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  # Each registry is skipped until its secret exists.
  publish:
    needs: build
    runs-on: macos-15
    permissions:
      contents: write
      id-token: write
    env:
      TO_PYPI: ${{ secrets.PYPI_TOKEN != '' }}
      TO_NPM: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v5
      # Both builds make the same npm launcher and server.json, so those are taken from one.
      - uses: actions/download-artifact@v5
        with:
          name: macos-15-intel
          path: dist
      - uses: actions/download-artifact@v5
        with:
          name: macos-15
          path: dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          packaging/formula "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "${GITHUB_REF_NAME#v}" dist >dist/applenotes.rb
          gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
      - name: Publish to PyPI
        if: env.TO_PYPI == 'true'
        env:
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
        run: pipx run twine upload --non-interactive dist/*.whl
      - name: Publish to npm, the platforms before the launcher that needs them
        if: env.TO_NPM == 'true'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in ./dist/applenotes-darwin-*.tgz "./dist/applenotes-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "$package"
          done
      - name: Publish to the MCP registry, which points to both
        if: env.TO_PYPI == 'true' && env.TO_NPM == 'true'
        working-directory: dist
        run: |
          brew install mcp-publisher
          mcp-publisher login github-oidc
          mcp-publisher publish
