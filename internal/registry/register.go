package registry

import (
	"math"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Request asks for a schema to be registered.
type Request struct {
	model.Content
	// ID is for imports. Nil and a negative one mean unset.
	ID *int32
	// Version makes the write a compare-and-set: it must be the subject's next
	// number, or [Latest] for "the latest, unless it already is". 0 means unset.
	Version   int32
	Normalize bool

	AddTags, RemoveTags []compat.Tagged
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

	// next is the subject's highest number, soft-deleted or not, plus one.
	next int64
	// inherited is the metadata before its stamp moved, if it all came from the
	// previous version.
	inherited *model.Metadata
	// absent is content that no live version was found to match.
	absent   *model.Content
	proposal check.Proposal
	record   storage.Version
	verdict  *check.Verdict
	// previewing ends the registration at its verdict.
	previewing bool
	// further is what a preview demands beyond the registry's hooks.
	further []Demand

	// answer ends the registration.
	answer *Version
}

// step is one rule of registration. It refuses, answers, or lets the next go on.
type step func(*registration) error

// writingSteps starts where a request is known to ask for a write.
var writingSteps = []step{
	(*registration).checkMode,
	(*registration).fillIn,
	(*registration).parse,
	(*registration).answerKnownIdentity,
	(*registration).answerLooseMatch,
	(*registration).authorize,
	(*registration).checkCompatibility,
	(*registration).chooseNumber,
	(*registration).chooseID,
	(*registration).store,
}

var registrationSteps = append([]step{
	(*registration).validate,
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
	r.further = further
	version, err := r.run(registrationSteps)
	return version, r.verdict, err
}

func (tx *Tx) begin(subject Subject, request Request) *registration {
	request.RuleSet = request.RuleSet.WithKeyDefaults()
	request.Content = request.Canonical()
	if model.Or(request.ID, 0) < 0 {
		request.ID = nil
	}
	r := &registration{Request: request, tx: tx, subject: subject, config: tx.EffectiveConfig(subject), next: 1}
	if r.how = check.ParsingFor(r.config, request.Normalize); r.ID != nil {
		r.how = r.how.Lenient()
	}
	for highest := range tx.Records.NewestFirst(subject) {
		r.next = int64(highest.Number) + 1
		break
	}
	return r
}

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

func (r *registration) validate() error {
	if err := r.RuleSet.Validate(); err != nil {
		return err
	}
	if err := validateSubject(r.subject); err != nil {
		return err
	}
	if r.tx.Allows(Read, r.subject) {
		return nil // Enough to register what is already there.
	}
	return r.tx.Require(Write, r.subject)
}

// answerIfPresent comes before the mode and the permission to write, so that a
// producer can register its schema again wherever it could look it up.
func (r *registration) answerIfPresent() error {
	if r.editsTags() || r.PropagateTags || r.config.ShapesContracts() || blank(r.Text) {
		return nil
	}
	// The strict parse is needed later anyway, and reads a text as a lenient one does.
	d, err := r.tx.propose(r.subject.Context(), r.Content, r.how)
	if errcode.Of(err) == errcode.InvalidSchema {
		d, err = r.tx.propose(r.subject.Context(), r.Content, r.how.Lenient())
	}
	if err != nil {
		return err
	}
	match, err := r.findPresent(d)
	if match == nil && r.Version != Latest {
		r.absent = &d.Content
	}
	if match == nil || r.ID != nil && *r.ID != match.ID {
		return err
	}
	if r.Version == 0 || r.Version == Latest {
		r.answer = match
	} else if record, ok := r.tx.find(r.subject, r.Version, false); ok && r.ID != nil && record.ID == *r.ID {
		r.answer, err = found(r.tx.Load(record))
	}
	return err
}

func (r *registration) findPresent(d check.Proposal) (*Version, error) {
	if r.Version != Latest {
		return r.tx.match(r.subject, d, false)
	}
	latest, ok := r.tx.LatestRecord(r.subject)
	if !ok {
		return nil, nil
	}
	return r.tx.matchLoosely(d, slices.Values([]storage.Version{latest}))
}

func (r *registration) editTags() (err error) {
	if !r.editsTags() {
		return nil
	}
	if r.Version == 0 {
		r.Version = Latest
	}
	r.Text, err = r.tx.retag(r.subject, r.Content, r.AddTags, r.RemoveTags)
	return err
}

func (r *registration) checkMode() error {
	switch r.mode = r.tx.EffectiveMode(r.subject); {
	case r.mode.Frozen():
		return r.tx.RequireWritable(r.subject)
	case r.mode.Imports() && r.ID == nil:
		return errcode.NotPermitted.Errorf(`The mode of %s is %s, so a schema must come with its "id". Set the mode to READWRITE for normal use.`,
			Describe(r.subject), r.mode)
	case !r.mode.Imports() && r.ID != nil:
		return errcode.NotPermitted.Errorf(`A schema may bring its own "id" only in IMPORT mode. Leave it out, or change the mode of %s.`,
			Describe(r.subject))
	}
	return nil
}

// fillIn completes the request from the previous version and the config.
func (r *registration) fillIn() error {
	if r.mode.Imports() {
		return nil
	}
	previous, err := r.tx.latest(r.subject)
	if err != nil {
		return err
	}
	if previous != nil && blank(r.Text) {
		r.Type, r.Text, r.References = previous.Type, previous.Text, previous.References
	}
	if previous != nil && r.PropagateTags {
		if r.Text, err = r.tx.propagateTags(*previous, r.Content); err != nil {
			return err
		}
	}
	ownMetadata := r.Metadata != nil
	r.Content = r.Content.Inherit(previous.content(), r.config)
	if _, stamped := r.Metadata.Stamp(); stamped || r.Version != 0 {
		if !ownMetadata {
			r.inherited = r.Metadata
		}
		r.Metadata = r.Metadata.Stamped(int32(r.next))
	}
	return nil
}

func (r *registration) parse() (err error) {
	if r.proposal, err = r.tx.propose(r.subject.Context(), r.Content, r.how); err != nil {
		return err
	}
	blob, size := contentBlob(r.proposal.Content), 0
	for _, part := range blob[textPart:] {
		size += len(part)
	}
	r.record = storage.Version{
		Time: r.tx.Records.Now(), GUID: r.proposal.GUID(), Content: r.tx.Records.PutBlob(blob),
		Likeness: likeness(r.proposal.Schema), References: targets(r.subject.Context(), r.proposal.References),
	}
	return r.tx.checkSize(size)
}

// answerKnownIdentity adopts the id that the content has in the context.
func (r *registration) answerKnownIdentity() (err error) {
	id, known := r.tx.idOf(r.subject.Context(), r.record.GUID, r.record.Content)
	if !known || model.Or(r.ID, id) != id {
		return nil
	}
	r.ID = &id
	if h, held := r.tx.holderIn(r.subject, id); held && !h.Deleted && r.Version == 0 {
		r.answer, err = found(r.tx.loadHolder(h))
	}
	return err
}

func (r *registration) answerLooseMatch() (err error) {
	if r.Version != 0 || r.absent != nil && r.absent.Equal(r.proposal.Content) {
		return nil
	}
	candidates := func(yield func(storage.Version) bool) {
		for record := range r.tx.newestFirst(r.subject, false) {
			if model.Or(r.ID, record.ID) == record.ID && !yield(record) {
				return
			}
		}
	}
	if r.answer, err = r.tx.matchLoosely(r.proposal, candidates); r.answer != nil || err != nil || r.inherited == nil {
		return err
	}
	// A stamp that was only inherited and moved on is no reason for a version.
	unmoved := r.proposal
	unmoved.Metadata = r.inherited
	r.answer, err = r.tx.matchLoosely(unmoved, candidates)
	return err
}

// authorize is the first step of a registration that is sure to write.
func (r *registration) authorize() error {
	switch {
	case r.previewing:
		return nil
	case r.mode.Imports():
		return r.tx.Require(Admin, ContextScope(r.subject)) // It can move the context's counter.
	default:
		return r.tx.Require(Write, r.subject)
	}
}

func (r *registration) checkCompatibility() (err error) {
	if !r.mode.Imports() {
		source := r.tx.source(r.subject)
		source.demands = slices.Concat(source.demands, r.further)
		r.verdict, err = source.judge(r.proposal)
	}
	switch {
	case err != nil:
		return err
	case r.previewing:
		r.answer = &Version{}
	case r.verdict != nil && !r.verdict.Compatible():
		return &Refusal{Subject: r.subject, Verdict: r.verdict}
	}
	return nil
}

func (r *registration) chooseNumber() error {
	number := r.next
	switch {
	case r.Version > 0 && r.mode.Imports():
		number = int64(r.Version)
	case r.Version > 0 && int64(r.Version) != r.next:
		return errcode.InvalidSchema.Errorf("The next version of %s is %d, not %d. Read the latest version and try again.",
			Describe(r.subject), r.next, r.Version)
	case r.next > math.MaxInt32:
		return errcode.NotPermitted.Errorf("The version numbers of %s are used up. Go on under a new subject.", Describe(r.subject))
	}
	r.record.VersionKey = storage.VersionKey{Subject: r.subject, Number: int32(number)}
	return nil
}

func (r *registration) chooseID() error {
	if r.ID != nil {
		r.record.ID = *r.ID
		return r.tx.checkVacant(r.record)
	}
	last := r.tx.Records.Context(r.subject.Context()).LastID
	if last == math.MaxInt32 {
		return errcode.NotPermitted.Errorf("The ids of %s are used up. Go on in a new context.", Describe(ContextScope(r.subject)))
	}
	r.record.ID = last + 1
	return nil
}

// store writes the version, and purges the soft-deleted ones that it revives.
func (r *registration) store() error {
	var revived []storage.VersionKey
	for h := range r.tx.Records.HoldersIn(r.subject, r.record.ID) {
		if h.Deleted && h.Number < r.record.Number && r.tx.checkUnreferenced(h.VersionKey, permanent, oneVersion) == nil {
			revived = append(revived, h.VersionKey)
		}
	}
	r.tx.put(r.record)
	r.answer = &Version{
		VersionKey: r.record.VersionKey, ID: r.record.ID, GUID: r.record.GUID, Time: r.record.Time,
		Content: r.proposal.Content, record: r.record,
	}
	return r.tx.Purge(r.subject, revived)
}
