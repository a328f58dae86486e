package wire

// Health is the answer to a probe.
type Health struct {
	Status string `json:"status"`
	// Reason says why a node of several is stale.
	Reason string `json:"reason,omitempty"`
}
