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

defaults:
  run:
    shell: bash

env:
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  make:
    name: ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [test, regress, leaderboard]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/graphnas
          key: data-${{ matrix.target }}-${{ hashFiles('graphnas/data/published.toml') }}

      - name: Tests
        if: matrix.target == 'test'
        run: make test

      - name: Regression gate, which downloads Cora
        if: matrix.target == 'regress'
        run: |
          mkdir -p ~/.cache/graphnas
          make .venv/installed-dev
          GRAPHNAS_DATA=~/.cache/graphnas make regress ARGS=--accuracy-only | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Leaderboard
        if: matrix.target == 'leaderboard'
        run: |
          [ -d results/runs ] || make reproduce PROFILE=smoke
          make leaderboard
      - uses: actions/upload-artifact@v4
        if: matrix.target == 'leaderboard'
        with:
          name: leaderboard
          path: |
            results/leaderboard.*
            out/leaderboard.*
          if-no-files-found: error

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Run the smoke profile in the image
        run: |
          make docker-reproduce PROFILE=smoke
          test -O out/report.md
      - name: Search on the Compose cluster
        run: |
          docker compose --file docker/compose.yaml up --detach
          docker run --rm --network graphnas_default graphnas \
            graphnas search synthetic --out /out/search --samples 8 --epochs 20 --scheduler tcp://scheduler:8786
