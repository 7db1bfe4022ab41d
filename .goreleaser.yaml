# goreleaser release --snapshot --clean writes the archives to dist/.
version: 2
project_name: sluice
before:
  hooks: [go run ./deploy/notices THIRD_PARTY_NOTICES.txt]
builds:
  - main: ./cmd/sluice
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true] # sluice version prints what Go stamps
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
archives:
  - name_template: "sluice_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README*, LICENSE*, NOTICE*, THIRD_PARTY_NOTICES.txt, docs/*]
checksum:
  name_template: checksums.txt
release:
  disable: true
