// Package lakehouse gives the tables that the built binary derives to real engines: Spark with
// the Iceberg and Delta connectors, Iceberg's Java library, Kafka Connect sink and REST catalog,
// Trino's parser, pyiceberg and deltalake. Its tests need the build tag lakehouse.
//
// The two Python libraries take more than their formats allow, so they can show that a legal
// change applies, but not that a refusal is right. The Java ones are asked both.
package lakehouse
