// Package glue holds the rules of the AWS Glue Schema Registry, over the same store as all others.
//
// A Glue registry is a context, a schema is a subject, and a schema version is a version. Those
// that were made through Confluent's API need no record of this package to be seen here. Its
// records hold only what Confluent has no place for:
//
//	entry     a registry's or schema's description and tags, a checkpoint, and DISABLED
//	version   a definition as it was sent, and a UUID that came from another registry
//	failure   a refused definition, which in Glue is a version with the status FAILURE
//	metadata  one key and value on a version
//	UUID      what a UUID means, if that cannot be read from the UUID itself (see uuid.go)
//
// New versions pass through [registry.Tx.Register] and deletes are soft deletes, so modes,
// policies, floors and grants apply as they do everywhere. The functions in hooks.go make
// Glue's own rules apply to the other APIs.
package glue
