version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nolintlint, revive, thelper, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    thelper:
      test: { begin: false }
      tb: { begin: false }
      benchmark: { begin: false }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
