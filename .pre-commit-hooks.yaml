- id: registry-check
  name: Check schema changes
  description: Refuses a commit that breaks an Avro, Protobuf or JSON schema, or one that imports it.
  language: golang
  entry: registry check --against git:HEAD
  # The command finds the changed schemas itself. It must also run when files are only deleted.
  pass_filenames: false
  always_run: true
