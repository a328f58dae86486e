# Linters are chosen one by one: each finds bugs, keeps the doc comments, or holds the import directions.
version: "2"

linters:
  default: none
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errorlint
    - gocheckcompilerdirectives
    - govet
    - ineffassign
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - staticcheck
    - unconvert
    - unused
    - usetesting
    - wastedassign

  settings:
    depguard:
      # Imports point inward. A strict rule lists all that a folder may import;
      # in a lax one the longest matching prefix decides. Tests may import more.
      rules:
        compat:
          list-mode: strict
          files: ["${config-path}/compat/**", "!$test"]
          allow:
            - $gostd
            - github.com/schemaregistry/schema-registry/compat
        formats:
          list-mode: strict
          files: ["${config-path}/formats/**", "!$test"]
          allow:
            - $gostd
            - github.com/schemaregistry/schema-registry/compat
            - github.com/schemaregistry/schema-registry/formats
            - github.com/alecthomas/participle/v2
            - github.com/apache/thrift/lib/go/thrift
            - github.com/bufbuild/protocompile
            - github.com/hamba/avro/v2
            - github.com/santhosh-tekuri/jsonschema/v5
            - go.yaml.in/yaml/v3
            - golang.org/x/sync/semaphore
            - google.golang.org/protobuf
        avro:
          list-mode: lax
          files: ["${config-path}/formats/avro/**", "!$test"]
          deny:
            - &not-protobuf
              pkg: github.com/schemaregistry/schema-registry/formats/protobuf
              desc: formats share code through formats/internal
            - &not-jsonschema
              pkg: github.com/schemaregistry/schema-registry/formats/jsonschema
              desc: formats share code through formats/internal
            - &not-thrift
              pkg: github.com/schemaregistry/schema-registry/formats/thrift
              desc: formats share code through formats/internal
        protobuf:
          list-mode: lax
          files: ["${config-path}/formats/protobuf/**", "!$test"]
          deny:
            - &not-avro
              pkg: github.com/schemaregistry/schema-registry/formats/avro
              desc: formats share code through formats/internal
            - *not-jsonschema
            - *not-thrift
        jsonschema:
          list-mode: lax
          files: ["${config-path}/formats/jsonschema/**", "!$test"]
          deny: [*not-avro, *not-protobuf, *not-thrift]
        thrift:
          list-mode: lax
          files: ["${config-path}/formats/thrift/**", "!$test"]
          deny: [*not-avro, *not-jsonschema, *not-protobuf]
        storage:
          list-mode: strict
          files: ["${config-path}/storage/**", "!$test"]
          allow:
            - $gostd
            - github.com/schemaregistry/schema-registry/storage
            - github.com/google/uuid
            - github.com/tidwall/btree
            - go.etcd.io/bbolt
        model:
          list-mode: strict
          files: ["${config-path}/internal/model/**", "!$test"]
          allow:
            - $gostd
            - github.com/schemaregistry/schema-registry/compat
            - github.com/schemaregistry/schema-registry/internal/model
            - github.com/go-json-experiment/json
        text:
          list-mode: lax
          files: ["${config-path}/internal/text/**", "!$test"]
          allow:
            - github.com/schemaregistry/schema-registry/internal/text
          deny:
            - pkg: github.com/schemaregistry/schema-registry
              desc: text knows nothing of schemas or the registry
        schema:
          list-mode: lax
          files: ["${config-path}/internal/schema/**", "!$test"]
          allow:
            - github.com/schemaregistry/schema-registry/compat
            - github.com/schemaregistry/schema-registry/formats
            - github.com/schemaregistry/schema-registry/internal/model
            - github.com/schemaregistry/schema-registry/internal/schema
            - github.com/schemaregistry/schema-registry/internal/text
          deny:
            - pkg: github.com/schemaregistry/schema-registry
              desc: the schema wing needs only schemas, never the store, the API or a command
            - &no-http
              pkg: net/http
              desc: HTTP belongs to the server and the commands
        registry:
          list-mode: lax
          files: ["${config-path}/internal/registry/**", "!$test", "!**/observedtest/**"]
          allow:
            - github.com/schemaregistry/schema-registry/compat
            - github.com/schemaregistry/schema-registry/internal/model
            - github.com/schemaregistry/schema-registry/internal/registry
            - github.com/schemaregistry/schema-registry/internal/schema
            - github.com/schemaregistry/schema-registry/internal/text
            - github.com/schemaregistry/schema-registry/internal/tracing
            - github.com/schemaregistry/schema-registry/storage
          deny:
            - pkg: github.com/schemaregistry/schema-registry
              desc: the registry's rules know no request, no answer and no single format
            - pkg: go.etcd.io/bbolt
              desc: only storage knows bbolt
            - *no-http
            - pkg: github.com/labstack/echo
              desc: HTTP belongs to the server and the commands
        internal:
          list-mode: lax
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/schemaregistry/schema-registry/server
              desc: the server imports the wings, never the reverse
            - pkg: github.com/schemaregistry/schema-registry/cmd
              desc: commands import the wings, never the reverse
        server:
          list-mode: lax
          files: ["${config-path}/server/**", "!$test"]
          deny:
            - pkg: github.com/schemaregistry/schema-registry/cmd
              desc: commands import the server, never the reverse
            - pkg: go.etcd.io/bbolt
              desc: only storage knows bbolt
        conformance:
          list-mode: lax
          files: ["${config-path}/conformance/**"]
          allow:
            - github.com/schemaregistry/schema-registry/conformance
          deny:
            - pkg: github.com/schemaregistry/schema-registry
              desc: black-box tests reach the product only through the built binary
    errcheck:
      exclude-functions:
        - (*go.etcd.io/bbolt.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-keys-type
        - name: error-return
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: receiver-naming
        - name: unreachable-code
        - name: waitgroup-by-value
    staticcheck:
      # Quick-fix hints are taste, and revive covers the comment checks.
      checks: [all, -QF*, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022]

  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing
    rules:
      - path: _test\.go$
        linters: [bodyclose]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
  build-tags: [exhaustive, pprof, broker, browser, container, cluster, glue, lakehouse, thrift]
