// Package broker tests the commands that read Kafka against a real Apache Kafka broker.
// Its tests have the build tag "broker".
package broker
