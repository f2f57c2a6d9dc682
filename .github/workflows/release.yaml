name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions:
  contents: write
  packages: write
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - name: Find the latest patch of the three minors that Argo CD supports
      shell: bash
      run: |
        releases=$(gh release list --repo argoproj/argo-cd --exclude-drafts --exclude-pre-releases --limit 100 --json tagName --jq '.[].tagName' |
          grep -E '^v[0-9]+\.[0-9]+\.[0-9]+$' | sort -rV | awk -F . '!seen[$1 FS $2]++ && ++count <= 3' | xargs)
        echo "RELEASES=$releases" >>"$GITHUB_ENV"
    - name: Publish
      shell: bash
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        make publish VERSION="$GITHUB_REF_NAME" DATE="$(git log -1 --format=%cs)" REGISTRY="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
        find dist -maxdepth 1 -type f -exec gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes {} +
