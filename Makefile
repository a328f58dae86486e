# build and test need only Go. `make tools` installs what the other targets need, and `make ci` runs every check.
SHELL := bash
CONFORMANCE_TOOLS ?= $(HOME)/.cache/schema-registry-tools
export PATH := $(CONFORMANCE_TOOLS)/checks/bin:$(PATH)

modules = $(dir $(shell git ls-files go.mod '*/go.mod'))
# Python under conformance/ and testdata/ is test code, which needs no annotations.
python = $(shell git ls-files '*.py' ':!conformance' ':!*testdata/*')

.PHONY: build test exhaustive race cluster cluster-race vet lint types lint-ci apidiff tools ci release

build:
	go build -o bin/registry ./cmd/registry

test:
	go test ./...

# The tests that explain every recorded pair. `go test ./...` has no time for them, and takes a sample.
exhaustive:
	go test -count=1 -tags exhaustive -run 'TestRefusals$$|TestTheThreeSourcesAgree' ./conformance ./cmd/registry/internal/upstream

race:
	CGO_ENABLED=1 go test -race -timeout 20m ./server/... ./storage/... ./internal/registry/... ./internal/node/...
	CGO_ENABLED=1 go test -race -run Concurrent ./conformance

cluster:
	go test -count=1 -timeout 20m -parallel 6 -tags cluster ./conformance/cluster
	go test -count=1 -tags cluster -run Replica ./server
	go test -count=1 -tags cluster -run KeepsTheLock ./internal/node/cluster

# The recorded cases are left to `make cluster`: each starts three nodes to send one request at a time.
cluster-race:
	CGO_ENABLED=1 go test -race -count=1 -timeout 20m -parallel 3 -tags cluster -skip TestRecorded ./conformance/cluster -failovers 4

# The other modules use Confluent's client, which needs cgo. golangci-lint's govet covers conformance/clients.
vet:
	go vet -tags exhaustive,broker,browser,container,cluster,glue,pprof,lakehouse,thrift ./...
	CGO_ENABLED=1 go -C examples vet ./...

lint:
	golangci-lint run
	for module in $(filter-out ./,$(modules)); do (cd $$module && CGO_ENABLED=1 golangci-lint run) || exit; done

types:
	conformance/browser/node_modules/.bin/tsc -p server/internal/ui
	$(if $(python),$(CONFORMANCE_TOOLS)/clients/bin/mypy --strict --cache-dir /dev/null $(python),@echo "mypy: all Python is test code")

lint-ci:
	actionlint
	shellcheck $$(git grep -l '^#!.*bash' .ci)

apidiff:
	.ci/apidiff

tools:
	.ci/tools

ci:
	.ci/run

release:
	goreleaser release --clean
