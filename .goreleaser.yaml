# `make release` writes the archives of the tagged commit, and their checksums, to dist/. It publishes nothing.
# Owners, modes and times are fixed, so that the same commit and toolchain give the same bytes.
version: 2
project_name: registry

builds:
  - main: ./cmd/registry
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: .ci/notices {{ .Os }} {{ .Arch }} dist/notices_{{ .Os }}_{{ .Arch }}.txt

archives:
  - name_template: "registry_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: {owner: root, group: root, mode: 0755}
    files:
      - src: dist/notices_{{ .Os }}_{{ .Arch }}.txt
        dst: THIRD-PARTY-NOTICES
        info: &document {owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}"}
      - {src: LICENSE, info: *document}
      - {src: README.md, info: *document}
      - {src: CHANGELOG.md, info: *document}
      - {src: docs, info: *document}
      - {src: deploy, info: *document}

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written for users, not generated from the commits.
changelog:
  disable: true

release:
  disable: true
