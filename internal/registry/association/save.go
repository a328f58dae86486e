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
	// Context is where the subjects lie that name none.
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
	tx       *registry.Tx
	existing *model.Association
	// wanted is the association as it will be.
	wanted     model.Association
	subject    registry.Subject
	registered *registry.Version
}

// savingSteps are each taken by all the items of a request before the next.
var savingSteps = []func(*saving) error{
	(*saving).findExisting,
	(*saving).applyDefaults,
	(*saving).chooseSubject,
	(*saving).checkLifecycle,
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
		items[i].wanted.Resource, items[i].wanted.Part = request.Resource, parts[i]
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
			saved = append(saved, Saved{s.wanted.Tie, s.registered})
		}
	}
	return saved, nil
}

func (s *saving) changes() bool { return s.existing == nil || s.existing.Tie != s.wanted.Tie }

// findExisting asks for the grants by the stored names, which need not be the
// request's, and keeps them out of the refusal.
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

func (s *saving) applyDefaults() error {
	base := model.Tie{Lifecycle: model.Weak}
	switch {
	case s.Update && s.existing != nil:
		base = s.existing.Tie
	case s.Schema != nil:
		base = model.Tie{Lifecycle: model.Strong, Frozen: !s.Update}
		if s.Lifecycle == model.Weak || model.Or(s.Frozen, base.Frozen) != base.Frozen {
			return invalid(`With a "schema", a new association is STRONG; a create freezes it and an upsert does not. Leave "lifecycle" and "frozen" out.`)
		}
	}
	s.wanted.Lifecycle, s.wanted.Frozen = cmp.Or(s.Lifecycle, base.Lifecycle), model.Or(s.Frozen, base.Frozen)
	return nil
}

func (s *saving) defaultSubject() registry.Subject {
	return storage.NewSubject("."+s.wanted.Namespace, s.wanted.Name+"-"+s.wanted.Part)
}

func (s *saving) chooseSubject() error {
	switch {
	case s.Subject != nil:
		s.subject = s.tx.Resolve(string(registry.Qualify(s.Context, *s.Subject)))
	case s.existing != nil:
		s.subject = registry.Subject(s.existing.Subject)
	case s.wanted.Lifecycle == model.Strong:
		s.subject = s.defaultSubject()
	default:
		return invalid(`A WEAK association needs a "subject".`)
	}
	s.wanted.Subject = string(s.subject)
	return cmp.Or(requireWrite(s.tx.View, s.wanted), s.tx.RequireWritable(s.subject))
}

func (s *saving) checkLifecycle() error {
	switch weak, isDefault := s.wanted.Lifecycle == model.Weak, s.subject == s.defaultSubject(); {
	case weak && (s.Schema != nil || s.wanted.Frozen || isDefault):
		return invalid(`A WEAK association cannot bring a "schema", be frozen or use the subject %q. Make it STRONG.`, s.defaultSubject())
	case s.wanted.Frozen && !isDefault:
		return invalid(`A frozen association uses the subject %q. Leave "subject" out.`, s.defaultSubject())
	}
	return nil
}

func (s *saving) importing() bool { return s.tx.EffectiveMode(s.subject).Imports() }

// checkNewFrozen lets a frozen association take only a subject that holds
// nothing else.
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
	if held, err := s.subjectHasSchema(); err != nil || held && latest.Number == 1 {
		return err
	}
	return invalid("A frozen association needs a subject of its own, but %s has other versions. Delete them first.", registry.Describe(s.subject))
}

func (s *saving) subjectHasSchema() (bool, error) {
	if s.Schema == nil {
		return false, nil
	}
	_, err := s.tx.Lookup(s.subject, s.Schema.Content, registry.LookupOptions{Normalize: s.Schema.Normalize})
	if errors.Is(err, errcode.SchemaNotFound) || errors.Is(err, errcode.SubjectNotFound) {
		return false, nil
	}
	return err == nil, err
}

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
	same, err := old.Tie == s.wanted.Tie, error(nil)
	if same && s.Schema != nil {
		same, err = s.subjectHasSchema()
	}
	if same || err != nil {
		return err
	}
	return errcode.ResourceAssociated.Errorf("The resource %q already has a different %s association. Update or delete it.", old.Name, old.Part)
}

func (s *saving) checkSubject() error {
	if _, live := s.tx.Records.Subject(s.subject); !live && s.Schema == nil {
		return errcode.NoLiveVersion.Errorf("An association needs a live version of %s. Register one first.", registry.Describe(s.subject))
	}
	for other := range scan(s.tx.View, bySubject, s.wanted.Subject) {
		switch {
		case s.existing != nil && other == *s.existing:
		case s.wanted.Lifecycle == model.Strong:
			return errcode.SubjectAssociated.Errorf("A STRONG association needs a subject of its own, but %s has another association.", registry.Describe(s.subject))
		case other.Lifecycle == model.Strong:
			return errcode.SubjectOwned.Errorf("A STRONG association owns %s. Use another subject.", registry.Describe(s.subject))
		default:
			return nil // One WEAK neighbour means that there is no STRONG one.
		}
	}
	return nil
}

func (s *saving) checkSchema() error {
	if s.Schema == nil {
		return nil
	}
	verdict, err := s.tx.Check(s.subject, s.Schema.Content, registry.CheckOptions{Normalize: s.Schema.Normalize})
	if err == nil && !verdict.Compatible() {
		return &registry.Refusal{Subject: s.subject, Verdict: verdict}
	}
	return err
}

// write registers no schema in IMPORT mode, where it would need an id.
func (s *saving) write() error {
	if err := s.checkSubject(); err != nil { // The request's other item may have taken it.
		return err
	}
	if s.Schema != nil && !s.importing() {
		version, err := s.tx.Register(s.subject, *s.Schema)
		if err != nil {
			return err
		}
		s.registered = &version
	}
	if !s.changes() {
		return nil
	}
	now := s.tx.Records.Now().UnixMilli()
	s.wanted.GUID, s.wanted.Created, s.wanted.Updated = uuid.NewString(), now, now
	if old := s.existing; old != nil {
		s.wanted.Resource, s.wanted.GUID, s.wanted.Created = old.Resource, old.GUID, old.Created
	}
	store(s.tx, s.wanted)
	return nil
}
