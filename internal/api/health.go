package api

// Health is the answer to a probe.
type Health struct {
	Status string `json:"status"`
	// Reason says why a node of several is stale.
	Reason string `json:"reason,omitempty"`
}

// OwnUserAgent is sent by the registry's own commands, whose requests do not count as usage.
const OwnUserAgent = "registry"

// StaleHeader marks an answer that may miss writes made through other nodes.
const StaleHeader = "X-Registry-Stale"
