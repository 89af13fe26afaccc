name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go test ./internal/...
      - run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
      - run: scripts/release --tag "$GITHUB_REF_NAME" --publish origin
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/grapnel_*.tar.gz dist/grapnel_*.zip dist/checksums.txt
