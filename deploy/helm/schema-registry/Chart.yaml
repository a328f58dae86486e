apiVersion: v2
name: schema-registry
description: A Confluent-compatible schema registry, as one node on a volume or several on PostgreSQL.
type: application
version: 0.1.0
# The pause before a node stops uses the sleep action, because the image has no shell.
kubeVersion: ">=1.30.0-0"
