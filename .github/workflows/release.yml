# A tag such as v0.2.0 builds the command for each system and the site as an archive, and attaches them with
# their checksums to a draft release, which a maintainer reads and publishes.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag names the version in Cargo.toml
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  command:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program only runs on a glibc as new as the one it was built with, so Linux uses an old image.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      NAME: brittle-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      # The built-in data is compiled in and has hashes, so its line ends must be the same everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable && rustup default stable
      - run: cargo build --locked --release --bin brittle
      - name: Run it on a tiny model
        run: target/release/brittle run --model tests/fixtures/models/tiny-llama --limit 4 --device cpu
      - name: Make the archive
        run: |
          mkdir "$NAME" archives
          cp README.md CHANGELOG.md LICENSE "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/release/brittle.exe "$NAME"
            7z a "archives/$NAME.zip" "$NAME"
          else
            cp target/release/brittle "$NAME"
            tar -czf "archives/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives
          if-no-files-found: error

  site:
    needs: version
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable && rustup default stable
      - name: Pack the site with its default models
        run: mkdir archives && cargo xtask pack "archives/brittle-$GITHUB_REF_NAME-site.zip"
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: archives
          if-no-files-found: error

  # The only job that may write, and it runs none of the repository's code.
  release:
    needs: [command, site]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum brittle-* > SHA256SUMS
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" brittle-* SHA256SUMS --draft --verify-tag \
            --title "Brittle ${GITHUB_REF_NAME#v}" --notes "CHANGELOG.md lists what changed."
