# Build the archives with: goreleaser release --snapshot --clean
version: 2
project_name: blaiseboard
# GoReleaser wants its own directory empty, so the generated files go beside it, in dist/extras.
dist: dist/release

before:
  hooks:
    - scripts/release-extras dist/extras v{{ .Version }}

builds:
  - &build
    id: blaiseboard
    main: ./cmd/blaiseboard
    binary: blaiseboard
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # The runner copies itself into containers, which takes a static build.
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X blaiseboard/internal/sys/version.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: blaise-agent
    main: ./cmd/blaise-agent
    binary: blaise-agent
  - <<: *build
    id: blaiseboard-windows
    goos: [windows]
    goarch: [amd64]

archives:
  - id: unix
    ids: [blaiseboard, blaise-agent]
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - docs
      - {src: dist/extras/licenses, dst: licenses}
      - {src: dist/extras/completions, dst: completions}
      - {src: dist/extras/man, dst: man}
      - {src: deploy/blaise-agent@.service, dst: systemd, strip_parent: true}
      - {src: deploy/blaiseboard-watch.service, dst: systemd, strip_parent: true}
  - id: windows
    ids: [blaiseboard-windows]
    formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - docs
      - {src: dist/extras/licenses, dst: licenses}
      - {src: dist/extras/completions/powershell/blaiseboard.ps1, dst: completions/powershell, strip_parent: true}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# Publishing the archives is a separate, manual step.
release:
  disable: true
