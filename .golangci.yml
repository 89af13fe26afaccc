version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, lll, misspell, nolintlint, revive, thelper, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    lll: { line-length: 120, tab-width: 1 }
    thelper:
      test: { begin: false }
      tb: { begin: false }
      benchmark: { begin: false }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [lll] } # a case reads best on one line
formatters:
  enable: [gci, gofumpt]
  settings:
    gofumpt: { module-path: grapnel }
    gci:
      sections: [standard, default, localmodule]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
