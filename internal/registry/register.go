package registry

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Request asks for a schema to be registered.
type Request struct {
	model.Content
	// ID is the id that an import brings. Nil and a negative id mean unset.
	ID *int32
	// Version makes the write a compare-and-set: it must be the subject's next
	// number. [Latest] asks for a new version unless the schema is already the
	// latest one. An import may name any number. 0 means unset.
	Version int32
	// IfLatest, unless nil, must be the number of the latest version, or 0 for a subject without
	// a live one. Unlike Version, it stamps nothing into the metadata.
	IfLatest  *int32
	Normalize bool
	// IgnoreNormalizeConfig lets Normalize alone decide, although the config normalizes.
	IgnoreNormalizeConfig bool
	// Force is nil unless the request is a deliberate break.
	Force *Force
	// Reported is set if the caller will ask the verdict for a full report, whose warnings
	// need more of the history than a registration does. A preview implies it.
	Reported bool

	// AddTags and RemoveTags edit the inline tags of the text.
	AddTags, RemoveTags []compat.Tagged
	// Unstamped keeps a Version of 0 from counting as [Latest] when tags are edited. A
	// client asks for that by sending the 0, as opposed to no version.
	Unstamped bool
	// PropagateTags copies the inline tags of the latest version.
	PropagateTags bool
}

func (r Request) editsTags() bool { return len(r.AddTags)+len(r.RemoveTags) > 0 }

// registration is a request on its way through the steps.
type registration struct {
	Request
	tx      *Tx
	subject Subject
	config  model.Config
	mode    model.Mode
	how     check.Parsing

	// next is the subject's [View.NextNumber].
	next int64
	// inherited is the metadata as the previous version passed it on, before its
	// version stamp was updated. It is nil if the request has metadata of its own.
	inherited *model.Metadata
	// absent is content that answerIfPresent searched for in vain, which spares
	// answerLooseMatch the same search.
	absent *model.Content

	// proposal, record and verdict are filled in as the steps go.
	proposal check.Proposal
	record   storage.Version
	verdict  *check.Verdict
	// broken is the record of the break, if the proposal passed only by force.
	broken *storage.Record

	// previewing ends the registration at its verdict.
	previewing bool
	// extraDemands are what a preview tries beside those of the registry's hooks.
	extraDemands []Demand

	// answer is the result. A step that sets it ends the registration.
	answer *Version
}

// step is one rule of registration. It refuses by returning an error, ends the
// registration by setting its answer, or lets the next step go on.
type step func(*registration) error

// writingSteps are the steps after the shortcut for a schema that is already there.
// [Tx.EditTags] runs only these. Their order decides which refusal a request with
// several faults gets, and clients depend on it.
var writingSteps = []step{
	(*registration).checkMode,
	(*registration).fillIn,
	(*registration).parse,
	(*registration).answerKnownIdentity,
	(*registration).answerLooseMatch,
	(*registration).authorize,
	(*registration).checkLatest,
	(*registration).checkCompatibility,
	(*registration).chooseNumber,
	(*registration).chooseID,
	(*registration).store,
}

// registrationSteps are all the steps of a registration, in order.
var registrationSteps = append([]step{
	(*registration).validate,
	(*registration).validateForce,
	(*registration).answerIfPresent,
	(*registration).editTags,
}, writingSteps...)

// Register adds a schema to a subject, or answers with the version that already
// has it. An incompatible schema gives a [*Refusal].
func (tx *Tx) Register(subject Subject, request Request) (Version, error) {
	return tx.begin(subject, request).run(registrationSteps)
}

// RegisterJudged is [Tx.Register] that also gives the verdict, whichever way it
// went. An import and a schema that is already there have none.
func (tx *Tx) RegisterJudged(subject Subject, request Request) (Version, *check.Verdict, error) {
	r := tx.begin(subject, request)
	version, err := r.run(registrationSteps)
	return version, r.verdict, err
}

// Preview takes a registration as far as its verdict, and needs only the
// permission to read. For a schema that is already there it gives the version
// in place of a verdict, and for an import neither. Further demands may be
// tried beside those of the hooks.
func (tx *Tx) Preview(subject Subject, request Request, further ...Demand) (Version, *check.Verdict, error) {
	if err := tx.Require(Read, subject); err != nil {
		return Version{}, nil, err
	}
	r := tx.begin(subject, request)
	r.previewing = true
	r.extraDemands = further
	version, err := r.run(registrationSteps)
	return version, r.verdict, err
}

// begin makes a request canonical and reads what all steps need.
func (tx *Tx) begin(subject Subject, request Request) *registration {
	request.RuleSet = request.RuleSet.WithKeyDefaults()
	request.Content = request.Canonical()
	if model.Or(request.ID, 0) < 0 {
		request.ID = nil
	}
	r := &registration{Request: request, tx: tx, subject: subject, config: tx.EffectiveConfig(subject), next: tx.NextNumber(subject)}
	r.how = parsingFor(r.config, request.Normalize, request.IgnoreNormalizeConfig)
	if r.ID != nil {
		r.how = r.how.Lenient() // Another registry has already accepted an imported text.
	}
	return r
}

// run takes the steps until one refuses or answers. The last step always does.
func (r *registration) run(steps []step) (Version, error) {
	for _, step := range steps {
		if err := step(r); err != nil {
			return Version{}, err
		}
		if r.answer != nil {
			break
		}
	}
	return *r.answer, nil
}
