// Package lineage reads the registry's OpenLineage events with OpenLineage's own Python client.
//
// If OPENLINEAGE_SPEC names the spec folder of a checkout of OpenLineage, the events and
// their facets are also validated against the JSON Schemas there. No package has those.
package lineage
