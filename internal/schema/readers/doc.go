// Package readers judges a new schema by who depends on its subject, where a compatibility
// level judges it only by other versions: the reader schemas that consumers have declared,
// the old versions whose records are still written or retained, and the fields that may not
// go without notice.
//
// It needs only schemas. Its callers find out who the consumers are, and put the checks that
// it makes into the terms of a verdict.
package readers
