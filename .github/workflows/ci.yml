name: CI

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
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # Debian 12, with make, git and a compiler. .ci/run installs the rest, for which it needs root.
      image: python:3.11-bookworm
      # The tests start Slurm in a network namespace of its own, and Chromium needs shared memory.
      options: --user root --privileged --init --shm-size 2g
      # The runner's own toolchains, which the first step removes.
      volumes:
        - /usr/local/lib/android:/spare/android
        - /usr/share/dotnet:/spare/dotnet
    steps:
      - name: Make room for two environments with torch
        run: rm -rf /spare/android/* /spare/dotnet/*
      - uses: actions/checkout@v4
      - run: .ci/run
