version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - nilerr
    - unconvert
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
