name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { script: test, node: 22 }
          - { script: start, node: 22 }
          - { script: test, node: lts/*, sdks: newest }
          - { script: start, node: lts/*, sdks: newest }
          - { script: lint, node: 24 }
          - { script: "test:engine", node: 24 }
          - { script: "test:engine", node: 22, versions: oldest }
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
      - if: matrix.script == 'lint' || matrix.script == 'test:engine'
        uses: actions/setup-go@v7
        with: { go-version-file: tools/go/pulumi/go.mod, cache-dependency-path: tools/go/*/go.sum }
      - if: matrix.script == 'lint' || matrix.script == 'test:engine'
        uses: mamba-org/setup-micromamba@v3
      - if: matrix.sdks == 'newest'
        run: npm install --no-save --ignore-scripts @pulumi/{pulumi,kubernetes,policy,random}@latest
      - if: matrix.versions != 'oldest'
        run: npm run "$SCRIPT"
        env:
          SCRIPT: ${{ matrix.script }}
      - if: matrix.versions == 'oldest'
        uses: pulumi/actions@v7
        with: { pulumi-version: 3.248.0 }
      - if: matrix.versions == 'oldest'
        run: npm run test:engine -- --grep "the dev configuration, from nothing"
        env:
          OPENSTACK_COMPUTE_KUBERNETES_VERSION: 1.29.4
