package history

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Page is one page of the history.
type Page struct {
	Changes []Change `json:"changes"`
	// Cursor is where the next page starts: its "before" when the newest come
	// first, and its "after" when the oldest do.
	Cursor uint64 `json:"cursor"`
	// More is set if revisions remain to be searched. The page may be short or
	// empty even so, since one request searches only so many.
	More bool `json:"more"`
}

// Change is one write, as far as the caller may see it.
type Change struct {
	// Revision is 0 for a change that was only rehearsed.
	Revision uint64    `json:"revision"`
	Time     time.Time `json:"time,omitzero"`
	Actor    string    `json:"actor"`
	Action   string    `json:"action"`
	Message  string    `json:"message"`
	Edits    []Edit    `json:"edits"`
	// Omitted counts the edits that a list leaves out of a large change.
	Omitted int `json:"omitted,omitzero"`
}

// Edit is what a change did to one record.
type Edit struct {
	// Kind is version, config, mode, policy, context, columns, association, kek,
	// dek or migration.
	Kind      string    `json:"kind"`
	Operation Operation `json:"operation"`
	// Subject is a subject, or the scope of a setting. The default context's is empty.
	Subject string `json:"subject"`
	Version int32  `json:"version,omitzero"`
	ID      *int32 `json:"id,omitzero"`
	// Erased is set if the version's text has been permanently deleted by now.
	Erased bool `json:"erased,omitzero"`
	// Before and After are the values of a config, a mode or a policy.
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
	// Summary says all of this in one line.
	Summary string `json:"summary"`
}

// Operation is what happened to a record.
type Operation string

// The operations. Only versions are soft-deleted and restored.
const (
	Created     Operation = "created"
	Updated     Operation = "updated"
	Removed     Operation = "removed"
	SoftDeleted Operation = "softDeleted"
	Restored    Operation = "restored"
)

// RefusedAttempt is a registration that was turned down, once or several times.
type RefusedAttempt struct {
	Time      time.Time    `json:"time"`
	FirstTime time.Time    `json:"firstTime"`
	Count     int          `json:"count"`
	Actor     string       `json:"actor"`
	Client    string       `json:"client"`
	Code      errcode.Code `json:"errorCode"`
	Message   string       `json:"message"`
	model.Content
	// Truncated is set if only the start of the schema's text was kept.
	Truncated bool `json:"truncated,omitzero"`
}
