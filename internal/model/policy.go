package model

// Policy is what a scope demands beyond its compatibility level.
type Policy struct {
	// Refuse lists the ids of the warnings that refuse a schema.
	Refuse []string `json:"refuse"`
	// Tables names the formats of the tables that must be able to take a schema.
	Tables []string `json:"tables,omitempty"`
}
