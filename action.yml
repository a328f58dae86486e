name: Check schemas
description: Checks the Avro, Protobuf and JSON schemas that a change touches, without a registry.
inputs:
  directory:
    description: The folder of schemas, from the top of the repository.
    default: .
  against:
    description: The branch, tag or commit to compare with. It is fetched if the clone lacks it.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  level:
    description: The compatibility level wherever registry.yaml sets none; BACKWARD by default.
    default: ""
  strict:
    description: Whether a warning fails the check too; true or false.
    default: "false"
  include:
    description: Further folders to look for imports in, one to a line.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false
    - name: Build registry
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/schema-registry/" ./cmd/registry
    - name: Check
      shell: bash
      # The inputs reach the script as variables, so the shell never reads them as code.
      env:
        DIRECTORY: ${{ inputs.directory }}
        AGAINST: ${{ inputs.against }}
        LEVEL: ${{ inputs.level }}
        STRICT: ${{ inputs.strict }}
        INCLUDE: ${{ inputs.include }}
      run: |
        if [[ $AGAINST =~ ^0*$ ]]; then
          echo "::error::This event has no earlier commit. Set the input 'against', for example to main."
          exit 2
        fi
        if ! git rev-parse --verify --quiet --end-of-options "$AGAINST^{commit}" > /dev/null; then
          git fetch --quiet --no-tags --depth=1 -- origin "$AGAINST"
          AGAINST=$(git rev-parse FETCH_HEAD)
        fi
        flags=(--format=github "--against=git:$AGAINST" "--level=$LEVEL" "--strict=$STRICT")
        while IFS= read -r folder; do
          if [[ -n $folder ]]; then
            flags+=("--include=$folder")
          fi
        done <<< "$INCLUDE"
        "$RUNNER_TEMP/schema-registry/registry" check "${flags[@]}" -- "$DIRECTORY"
