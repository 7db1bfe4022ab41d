version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Test helpers hand responses on and close them in t.Cleanup.
      - path: _test\.go
        linters: [bodyclose]
      # Such names are deprecated for other programs, not for sluice.
      - text: "SA1019: .*the proxy's own plumbing"
        linters: [staticcheck]
formatters:
  enable: [gofmt]
