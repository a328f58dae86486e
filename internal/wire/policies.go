package wire

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Policy is what a scope demands beyond its compatibility level. It is also the
// stored record.
type Policy struct {
	// Refuse lists the ids of the warnings that refuse a schema.
	Refuse []string `json:"refuse"`
	// Tables names the formats of the tables that must be able to take a schema.
	Tables []string `json:"tables,omitempty"`
}

// UnmarshalJSONFrom refuses an unknown key, which would leave a policy empty
// that its author believes in.
func (p *Policy) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type members Policy
	err := json.UnmarshalDecode(decoder, (*members)(p), json.RejectUnknownMembers(true))
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("a policy has no key %.80q", decoder.StackPointer().LastToken())
	}
	return err
}

// ScopedPolicy is a policy with the subject, prefix or context that has it.
type ScopedPolicy struct {
	Scope  string `json:"scope"`
	Policy Policy `json:"policy"`
}
