package registry

import (
	"math"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// validate refuses what is wrong whatever the subject holds.
func (r *registration) validate() error {
	if err := r.RuleSet.Validate(); err != nil {
		return err
	}
	if err := r.tx.validateSubject(r.subject); err != nil {
		return err
	}
	if r.tx.Allows(Read, r.subject) {
		return nil // Enough to register what is already there.
	}
	return r.tx.Require(Write, r.subject)
}

// answerIfPresent answers with the live version that already has the schema. It
// comes before the mode and the permission to write are checked, so that a producer
// can register its schema again wherever it could look it up.
func (r *registration) answerIfPresent() error {
	willChange := r.editsTags() || r.PropagateTags || r.config.ShapesContracts() || blank(r.Text)
	if willChange {
		return nil // Later steps complete the content, and search for it then.
	}
	// A new schema needs the strict parse later, so trying it first saves a parse.
	// A stored schema may pass only the lenient one.
	proposal, err := r.tx.propose(r.subject.Context(), r.Content, r.how)
	if errcode.Of(err) == errcode.InvalidSchema {
		proposal, err = r.tx.propose(r.subject.Context(), r.Content, r.how.Lenient())
	}
	if err != nil {
		return err
	}
	match, err := r.findPresent(proposal)
	if err != nil {
		return err
	}
	if match == nil {
		if r.Version != Latest {
			r.absent = &proposal.Content
		}
		return nil
	}
	if !r.acceptsID(match.ID) {
		return nil
	}
	if r.Version == 0 || r.Version == Latest {
		r.answer = match
		return nil
	}
	// A request that names its version is a repeat only if it is an import, and
	// that version has its id.
	record, exists := r.tx.find(r.subject, r.Version, LiveOnly)
	if exists && r.ID != nil && record.ID == *r.ID {
		r.answer, err = found(r.tx.Load(record))
	}
	return err
}

// acceptsID reports whether the registration has this id, or none yet.
func (r *registration) acceptsID(id int32) bool { return r.ID == nil || *r.ID == id }

// findPresent searches the live versions, or only the latest if the request asks
// for the schema to be the latest.
func (r *registration) findPresent(proposal check.Proposal) (*Version, error) {
	if r.Version != Latest {
		return r.tx.match(r.subject, proposal, LiveOnly)
	}
	latest, ok := r.tx.LatestRecord(r.subject)
	if !ok {
		return nil, nil
	}
	return r.tx.matchLoosely(proposal, slices.Values([]storage.Version{latest}))
}

// editTags applies the request's tag edits to its text.
func (r *registration) editTags() (err error) {
	if !r.editsTags() {
		return nil
	}
	if r.Version == 0 && !r.Unstamped {
		r.Version = Latest
	}
	r.Text, err = r.tx.retag(r.subject, r.Content, r.AddTags, r.RemoveTags)
	return err
}

// checkMode refuses a read-only subject, and allows an id exactly in an import.
func (r *registration) checkMode() error {
	r.mode = r.tx.EffectiveMode(r.subject)
	switch {
	case r.mode.Frozen():
		return r.tx.RequireWritable(r.subject)
	case r.mode.Imports() && r.ID == nil:
		return errcode.NotPermitted.Errorf(
			`The mode of %s is %s, so a schema must come with its "id". Set the mode to READWRITE for normal use.`,
			Describe(r.subject), r.mode)
	case !r.mode.Imports() && r.ID != nil:
		return errcode.NotPermitted.Errorf(
			`A schema may bring its own "id" only in IMPORT mode. Leave it out, or change the mode of %s.`,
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
		r.Type = previous.Type
		r.Text = previous.Text
		r.References = previous.References
	}
	if previous != nil && r.PropagateTags {
		r.Text, err = r.tx.propagateTags(*previous, r.Content)
		if err != nil {
			return err
		}
	}
	ownMetadata := r.Metadata != nil
	r.Content = r.Content.Inherit(previous.content(), r.config)

	// A compare-and-set stamps the version number into the metadata, and metadata
	// that has a stamp keeps it up to date.
	_, stamped := r.Metadata.Stamp()
	if stamped || r.Version != 0 {
		if !ownMetadata {
			r.inherited = r.Metadata
		}
		r.Metadata = r.Metadata.Stamped(int32(r.next))
	}
	return nil
}

// parse makes the proposal, and the record apart from its number and id.
func (r *registration) parse() (err error) {
	// An import is parsed as a stored text is, but it adds a version.
	if err := r.tx.registry.requireEnabled(r.Type); err != nil {
		return err
	}
	r.proposal, err = r.tx.propose(r.subject.Context(), r.Content, r.how)
	if err != nil {
		return err
	}
	blob := contentBlob(r.proposal.Content)
	digest := r.tx.Records.PutBlob(blob)
	r.record = storage.Version{
		Time:       r.tx.Records.Now(),
		GUID:       r.tx.guidFor(r.subject.Context(), r.proposal.GUID(), digest),
		Content:    digest,
		Likeness:   shortFingerprint(r.proposal.Schema),
		References: targets(r.subject.Context(), r.proposal.References),
	}
	// The limit covers the references, metadata and rules as well as the text.
	size := 0
	for _, part := range blob[textPart:] {
		size += len(part)
	}
	return r.tx.checkSize(size)
}

// answerKnownIdentity reuses the id that the same content already has in the context.
// If the subject has a live version with that id, that version is the answer.
func (r *registration) answerKnownIdentity() (err error) {
	id, known := r.tx.idOf(r.subject.Context(), r.record.GUID, r.record.Content)
	if !known || !r.acceptsID(id) {
		return nil
	}
	h, held := r.tx.holderIn(r.subject, id)
	switch {
	case r.Version != 0:
	case held && !h.Deleted:
		r.answer, err = found(r.tx.loadHolder(h))
	case r.ID == nil:
		// The subject may have this schema under its former text, and so under another id.
		r.answer, err = r.tx.matchFormerText(r.proposal, r.tx.newestFirst(r.subject, LiveOnly))
	}
	r.ID = &id
	return err
}

// answerLooseMatch answers with a live version that has the same schema in other
// words, for instance with referenced types inline.
func (r *registration) answerLooseMatch() (err error) {
	alreadySearched := r.absent != nil && r.absent.Equal(r.proposal.Content)
	if r.Version != 0 || alreadySearched {
		return nil
	}
	candidates := filter(r.tx.newestFirst(r.subject, LiveOnly), func(record storage.Version) bool {
		return r.acceptsID(record.ID)
	})
	r.answer, err = r.tx.matchLoosely(r.proposal, candidates)
	if err != nil || r.answer != nil || r.inherited == nil {
		return err
	}
	// fillIn has updated an inherited version stamp. That alone is no reason for a
	// new version, so search again with the stamp as it was.
	withOldStamp := r.proposal
	withOldStamp.Metadata = r.inherited
	r.answer, err = r.tx.matchLoosely(withOldStamp, candidates)
	return err
}

// authorize checks the permission to write. It comes this late because only now is
// it certain that the registration needs a new version.
func (r *registration) authorize() error {
	switch {
	case r.previewing:
		return nil
	case r.mode.Imports():
		return r.tx.Require(Admin, ContextScope(r.subject)) // An import can move the context's id counter.
	default:
		return r.tx.Require(Write, r.subject)
	}
}

// checkLatest refuses a schema whose author has not seen the latest version.
func (r *registration) checkLatest() error {
	if r.IfLatest == nil {
		return nil
	}
	latest, _ := r.tx.LatestRecord(r.subject)
	if latest.Number == *r.IfLatest {
		return nil
	}
	return errcode.Conflict.Errorf(
		"The versions of %s have changed since this schema was written. Look at the latest, and try again.", Describe(r.subject))
}

// checkCompatibility judges the proposal, unless it is imported. A preview ends here.
func (r *registration) checkCompatibility() (err error) {
	if !r.mode.Imports() {
		source := r.tx.source(r.subject)
		source.demands = slices.Concat(source.demands, r.extraDemands)
		source.reported = r.Reported || r.previewing
		r.verdict, err = source.judge(r.proposal)
		if errcode.Of(err) == errcode.InvalidSchema && r.forced() && !r.previewing {
			return r.forceUnjudged(source, err)
		}
	}
	switch {
	case err != nil:
		return err
	case r.previewing:
		r.answer = &Version{}
	case r.verdict != nil && !r.verdict.Compatible():
		return r.forceRefused()
	}
	return nil
}

// chooseNumber gives the version the next number, or the one that an import names.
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

// chooseID gives the version its imported or reused id, or else the context's next.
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

// store writes the version. If the subject had the same schema in soft-deleted
// versions, the new one replaces them, and they are purged unless they are referenced.
func (r *registration) store() error {
	var replaced []storage.VersionKey
	for h := range r.tx.Records.HoldersIn(r.subject, r.record.ID) {
		superseded := h.Deleted && h.Number < r.record.Number
		if superseded && r.tx.checkUnreferenced(h.VersionKey, removal{permanent: true}) == nil {
			replaced = append(replaced, h.VersionKey)
		}
	}
	r.tx.put(r.record)
	if r.verdict != nil {
		r.tx.noteJudged(r.record.VersionKey)
	}
	if r.broken != nil {
		r.tx.Records.Put(breakKey(r.record.VersionKey), *r.broken)
	}
	r.answer = &Version{
		VersionKey: r.record.VersionKey,
		ID:         r.record.ID,
		GUID:       r.record.GUID,
		Time:       r.record.Time,
		Content:    r.proposal.Content,
		record:     r.record,
	}
	return r.tx.Purge(r.subject, replaced)
}
