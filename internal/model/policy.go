package model

import "github.com/schemaregistry/schema-registry/compat"

// Policy is what a scope demands beyond its compatibility level.
type Policy struct {
	// Refuse lists the ids of the warnings that refuse a schema.
	Refuse []string `json:"refuse"`
	// Tables names the formats of the tables that must be able to take a schema.
	Tables []string `json:"tables,omitempty"`
	// Notice is how long a subject, a version or a field must be deprecated before it is removed, such as "30d".
	Notice string `json:"notice,omitempty"`
	// Floor, unlike the rest, also binds the subjects that have a narrower policy.
	Floor *Floor `json:"floor,omitzero"`
}

// Floor is the least that a new schema must pass, whatever its subject's own settings are.
type Floor struct {
	// Level applies across compatibility groups, and under the STRICT compatibility policy
	// unless Lenient is set.
	Level   compat.Level `json:"level,omitempty"`
	Lenient bool         `json:"lenient,omitzero"`
	// Refuse and Tables are those of a [Policy].
	Refuse []string `json:"refuse,omitempty"`
	Tables []string `json:"tables,omitempty"`
	// Except lists the subjects, and the prefixes ending in "*", that the floor does not bind.
	Except []string `json:"except,omitempty"`
}

// ScopedFloor is a floor with the scope of the policy that sets it. The scope is empty
// where files stand for a subject.
type ScopedFloor struct {
	Scope string `json:"scope"`
	Floor
}
