name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]  # the oldest, and the newest that both Numba and PettingZoo support
    container: python:${{ matrix.python }}-bookworm  # Debian has Chromium as an ordinary package
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y --no-install-recommends chromium fonts-dejavu-core npm
      - run: make test
