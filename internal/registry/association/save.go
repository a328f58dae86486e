package association

import (
	"cmp"
	"errors"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// SaveOptions tunes [Save].
type SaveOptions struct {
	// Update lets an association that exists be changed.
	Update bool
	// Context is the context of the subjects that do not name their own.
	Context string
}

// Saved is an association that was written, with the version registered for it.
type Saved struct {
	model.Tie
	Version *registry.Version
}

// saving is one item on its way through the steps.
type saving struct {
	Item
	SaveOptions
	tx *registry.Tx
	// existing is the association that the resource has for this part, if any.
	existing *model.Association
	// wanted is the association as it will be.
	wanted  model.Association
	subject registry.Subject
	// registered is the version of the item's schema, once it is written.
	registered *registry.Version
}

// savingSteps are the rules of saving, in order. All items of a request pass one
// step before any takes the next.
var savingSteps = []func(*saving) error{
	(*saving).findExisting,
	(*saving).applyDefaults,
	(*saving).chooseSubject,
	(*saving).resolveSubject,
	(*saving).checkLifecycle,
	(*saving).keepNormalizedSchema,
	(*saving).checkNewFrozen,
	(*saving).checkExisting,
	(*saving).checkSubject,
	(*saving).checkSchema,
	(*saving).write,
}

// Save creates or updates the associations of a request that has passed
// [Validate], and lists those that it wrote.
func Save(tx *registry.Tx, request Request, o SaveOptions) ([]Saved, error) {
	parts, err := partsOf(request.Items)
	if err != nil {
		return nil, err
	}
	items := make([]saving, len(parts))
	for i, item := range request.Items {
		items[i] = saving{Item: item, SaveOptions: o, tx: tx}
		items[i].wanted.Resource = request.Resource
		items[i].wanted.Part = parts[i]
	}
	for _, step := range savingSteps {
		for i := range items {
			if err := step(&items[i]); err != nil {
				return nil, err
			}
		}
	}
	var saved []Saved
	for _, s := range items {
		if s.changes() {
			saved = append(saved, Saved{Tie: s.wanted.Tie, Version: s.registered})
		}
	}
	return saved, nil
}

// changes reports whether the item creates or alters an association.
func (s *saving) changes() bool { return s.existing == nil || s.existing.Tie != s.wanted.Tie }

// findExisting reads the association that the item would replace. The caller needs
// grants on its stored subject and topic, which may differ from the request's. The
// refusal does not name them, since the caller may not be allowed to know them.
func (s *saving) findExisting() error {
	w := s.wanted
	candidates := scan(s.tx.View, byResource, w.ID, w.Type, w.Part)
	if w.ID == "" { // A dry run for a topic that is yet to be created.
		candidates = scan(s.tx.View, byName, w.Name, w.Namespace, w.Type, w.Part)
	}
	for a := range candidates {
		s.existing = &a
	}
	if s.existing != nil && requireWrite(s.tx.View, *s.existing) != nil {
		return errcode.Forbidden.Errorf("User is denied operation %s on the %s association that this resource has. "+
			"It needs that grant on the association's subject and topic.", registry.Write, w.Part)
	}
	return nil
}

// updatesExisting reports whether what the item leaves out comes from the association that
// exists. A create takes nothing from it.
func (s *saving) updatesExisting() bool { return s.Update && s.existing != nil }

// applyDefaults fills in the lifecycle and whether the association is frozen.
func (s *saving) applyDefaults() error {
	base := model.Tie{Lifecycle: model.Weak}
	switch {
	case s.updatesExisting():
		base = s.existing.Tie
	case s.Schema != nil:
		base = model.Tie{Lifecycle: model.Strong, Frozen: !s.Update}
		contradictsFrozen := s.Frozen != nil && *s.Frozen != base.Frozen
		if s.Lifecycle == model.Weak || contradictsFrozen {
			return invalid(`With a "schema", a new association is STRONG; a create freezes it and an upsert does not. ` +
				`Leave "lifecycle" and "frozen" out.`)
		}
	}
	s.wanted.Lifecycle = cmp.Or(s.Lifecycle, base.Lifecycle)
	s.wanted.Frozen = model.Or(s.Frozen, base.Frozen)
	return nil
}

// defaultSubject is the subject of a STRONG association that names none, such as
// ":.namespace:orders-value".
func (s *saving) defaultSubject() registry.Subject {
	return storage.NewSubject("."+s.wanted.Namespace, s.wanted.Name+"-"+s.wanted.Part)
}

// chooseSubject settles the subject, apart from its alias.
func (s *saving) chooseSubject() error {
	switch {
	case s.Subject != nil:
		s.subject = registry.Qualify(s.Context, *s.Subject)
	case s.updatesExisting():
		s.subject = registry.Subject(s.existing.Subject)
	case s.wanted.Lifecycle == model.Strong:
		s.subject = s.defaultSubject()
	default:
		return invalid(`A WEAK association needs a "subject".`)
	}
	return nil
}

// resolveSubject follows the alias of a subject that the item names, and checks that the
// caller may write to the subject.
func (s *saving) resolveSubject() error {
	if s.Subject != nil {
		s.subject = s.tx.Resolve(string(s.subject))
	}
	s.wanted.Subject = string(s.subject)
	return cmp.Or(requireWrite(s.tx.View, s.wanted), s.tx.RequireWritable(s.subject))
}

// checkLifecycle refuses the combinations of lifecycle, subject and schema that
// contradict each other.
func (s *saving) checkLifecycle() error {
	weak := s.wanted.Lifecycle == model.Weak
	isDefault := s.subject == s.defaultSubject()
	switch {
	case weak && (s.Schema != nil || s.wanted.Frozen || isDefault):
		return invalid(
			`A WEAK association cannot bring a "schema", be frozen or use the subject %q. Make it STRONG.`, s.defaultSubject())
	case s.wanted.Frozen && !isDefault:
		return invalid(`A frozen association uses the subject %q. Leave "subject" out.`, s.defaultSubject())
	}
	return nil
}

// keepNormalizedSchema serves the associations of the first release, which let the config
// normalize their schemas. Now only the item decides, as in Confluent, but an item that
// repeats such an association still means the version that it registered.
func (s *saving) keepNormalizedSchema() error {
	configNormalizes := model.Or(s.tx.EffectiveConfig(s.subject).Normalize, false)
	if s.existing == nil || s.Schema == nil || s.Schema.Normalize || !configNormalizes {
		return nil
	}
	if held, err := s.subjectHasSchema(); held || err != nil {
		return err
	}
	asSent := s.Schema
	normalized := *asSent
	normalized.Normalize = true
	s.Schema = &normalized
	if held, err := s.subjectHasSchema(); !held || err != nil {
		s.Schema = asSent // A fault of the text as sent is reported by a later step.
	}
	return nil
}

func (s *saving) importing() bool { return s.tx.EffectiveMode(s.subject).Imports() }

// checkNewFrozen lets a new frozen association take only a subject that has no live
// version, or whose only version is the item's schema.
func (s *saving) checkNewFrozen() error {
	if s.existing != nil || !s.wanted.Frozen || s.importing() {
		return nil
	}
	if s.Schema == nil && !s.Update {
		return invalid(`A frozen association needs a "schema".`)
	}
	latest, live := s.tx.LatestRecord(s.subject)
	if !live {
		return nil
	}
	held, err := s.subjectHasSchema()
	if err != nil {
		return err
	}
	if held && latest.Number == 1 {
		return nil
	}
	return invalid(
		"A frozen association needs a subject of its own, but %s has other versions. Delete them first.",
		registry.Describe(s.subject))
}

// subjectHasSchema reports whether the item brings a schema that the subject already has.
func (s *saving) subjectHasSchema() (bool, error) {
	if s.Schema == nil {
		return false, nil
	}
	options := registry.LookupOptions{Normalize: s.Schema.Normalize, IgnoreNormalizeConfig: true}
	_, err := s.tx.Lookup(s.subject, s.Schema.Content, options)
	if errors.Is(err, errcode.SchemaNotFound) || errors.Is(err, errcode.SubjectNotFound) {
		return false, nil
	}
	return err == nil, err
}

// checkExisting lets an update change only the lifecycle, and lets a create only
// repeat the association that exists.
func (s *saving) checkExisting() error {
	old := s.existing
	if old == nil {
		return nil
	}
	if s.Update {
		if old.Subject != s.wanted.Subject || old.Frozen != s.wanted.Frozen {
			return invalid(`Only the "lifecycle" of an association can change. Delete it and create another.`)
		}
		return nil
	}
	if old.Tie == s.wanted.Tie {
		if s.Schema == nil {
			return nil
		}
		if held, err := s.subjectHasSchema(); held || err != nil {
			return err
		}
	}
	return errcode.ResourceAssociated.Errorf(
		"The resource %q already has a different %s association. Update or delete it.", old.Name, old.Part)
}

// checkSubject needs the subject to have a live version or to get one, and refuses to
// share it between a STRONG association and any other.
func (s *saving) checkSubject() error {
	if _, live := s.tx.Records.Subject(s.subject); !live && s.Schema == nil {
		return errcode.NoLiveVersion.Errorf(
			"An association needs a live version of %s. Register one first.", registry.Describe(s.subject))
	}
	for other := range scan(s.tx.View, bySubject, s.wanted.Subject) {
		switch {
		case s.existing != nil && other == *s.existing:
			continue // This is the association that is being saved.
		case s.wanted.Lifecycle == model.Strong:
			return errcode.SubjectAssociated.Errorf(
				"A STRONG association needs a subject of its own, but %s has another association.", registry.Describe(s.subject))
		case other.Lifecycle == model.Strong:
			return errcode.SubjectOwned.Errorf("A STRONG association owns %s. Use another subject.", registry.Describe(s.subject))
		default:
			return nil // A subject with one WEAK association has no STRONG one.
		}
	}
	return nil
}

// checkSchema refuses an item whose schema is incompatible with its subject.
func (s *saving) checkSchema() error {
	if s.Schema == nil {
		return nil
	}
	options := registry.CheckOptions{Normalize: s.Schema.Normalize, IgnoreNormalizeConfig: true}
	verdict, err := s.tx.Check(s.subject, s.Schema.Content, options)
	if err == nil && !verdict.Compatible() {
		return &registry.Refusal{Subject: s.subject, Verdict: verdict}
	}
	return err
}

// write registers the item's schema and stores the association. In IMPORT mode the
// schema is skipped, because it would need an id.
func (s *saving) write() error {
	// The request's other item may have taken the subject since it was checked.
	if err := s.checkSubject(); err != nil {
		return err
	}
	if s.Schema != nil && !s.importing() {
		request := *s.Schema
		request.IgnoreNormalizeConfig = true
		version, err := s.tx.Register(s.subject, request)
		if err != nil {
			return err
		}
		s.registered = &version
	}
	if !s.changes() {
		return nil
	}
	now := s.tx.Records.Now().UnixMilli()
	s.wanted.Updated = now
	if old := s.existing; old != nil {
		s.wanted.Resource = old.Resource
		s.wanted.GUID = old.GUID
		s.wanted.Created = old.Created
	} else {
		s.wanted.GUID = uuid.NewString()
		s.wanted.Created = now
	}
	store(s.tx, s.wanted)
	return nil
}
