name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
        cache-dependency-path: go.sum
    - uses: actions/cache@v4
      with:
        path: ~/.cache/argofleet/tools
        key: tools-${{ runner.os }}-${{ hashFiles('hack/tools/*/go.sum', 'hack/toolbox/catalog.go') }}
    # .ci/run takes Kubernetes from conda-forge.
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - run: .ci/run
