name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call: # A release runs every check first.

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # .ci/run needs root on Debian, with Node.js and gcc. The test of the image runs buildah, which mounts file systems.
    container:
      image: node:20-bookworm
      options: --init --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/apidiff reads the release's commit.
          persist-credentials: false
      - name: Let root use the checkout, which the runner's user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # Trino's parser needs 25. The last is the default.
          java-version: |
            25
            17
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
