// Package clients runs real Kafka clients against the built registry binary.
//
// It is a module of its own because Confluent's Go client needs cgo and hundreds of modules. Every
// serializing client is behind one small interface, so a behaviour is written once and tried with all
// of them: a test describes a job, has one client write a record with it, and has one read it back.
// The Python and Node.js clients are child processes that take the same jobs as lines of JSON.
// TestOverKafka sends records through a real broker, also from Flink SQL.
//
// No client keeps a cache from one job to the next, so every job reaches the registry.
package clients
