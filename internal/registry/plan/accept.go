package plan

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Accept lets one schema of a subject break the rules.
type Accept struct {
	// Digest is that of the schema with all that it refers to, as a plan gives it.
	Digest string `json:"digest"`
	Reason string `json:"reason"`
}

// StaleAcceptNote is said of an [Accept] whose digest is not that of the subject's new schema.
const StaleAcceptNote = `The "accept" entry is for another schema, and accepts nothing. Remove or replace it.`

// Validate refuses an entry without a whole digest or a reason. Nil is valid.
func (a *Accept) Validate() error {
	if a == nil {
		return nil
	}
	if digest, err := hex.DecodeString(a.Digest); err != nil || len(digest) != len(check.Key{}) {
		return errcode.Unprocessable.Errorf(`%.80q is not the "digest" of a schema. Copy the one that a plan prints.`, a.Digest)
	}
	if strings.TrimSpace(a.Reason) == "" {
		return errcode.Unprocessable.Errorf(`An "accept" needs a "reason". Say why the break is safe, for the history.`)
	}
	return nil
}

// force is what the entry asks of a registration, or nil for no entry.
func (a *Accept) force() *registry.Force {
	if a == nil {
		return nil
	}
	return &registry.Force{Reason: a.Reason, Digest: strings.ToLower(a.Digest)}
}

// noteForce says what became of an entry once a new schema has been judged, or offers the
// digest for one. version is the zero value if the schema was refused.
func (r *run) noteForce(o *outcome, force *registry.Force, version registry.Version) {
	switch {
	case r.tx.WasForced(version.VersionKey):
		o.Accepted = force.Reason
		r.noteMissingForceGrants(o)
		return
	case force != nil && force.Digest != o.verdict.Digest():
		o.Notes = append(o.Notes, StaleAcceptNote)
	case force != nil && o.verdict.Forcible():
		return // The entry fits. The schema passes without it, or is refused for another reason.
	}
	if !o.verdict.Compatible() && o.verdict.Forcible() && r.task.action == applyAction {
		o.Digest = o.verdict.Digest()
	}
}

// noteMissingForceGrants adds a note for each grant that a break needs and the caller lacks.
func (r *run) noteMissingForceGrants(o *outcome) {
	if len(o.Settings) == 0 { // A changed setting needs the same grant, and has noted it.
		r.noteMissingGrant(o, registry.Configure)
	}
	for _, floor := range o.verdict.Breached {
		r.noteMissingFloorGrant(o, floor.Scope)
	}
}

// noteMissingFloorGrant adds a note if the caller may not configure the scope of a floor.
func (r *run) noteMissingFloorGrant(o *outcome, scope string) {
	if !r.caller.Allows(registry.Configure, registry.Subject(scope)) {
		o.Notes = append(o.Notes, fmt.Sprintf("Applying this needs the grant %q on %.300q, whose policy sets a floor. %.80q lacks it.",
			registry.Configure, scope, r.caller.Name))
	}
}
