package migrate

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// replay is the state of a Confluent registry part of the way through its topic.
type replay struct {
	*inventory
	line, records int

	subjects map[registry.Subject]map[int32]*mirror.Version
	ids      map[contextID]holders
	// associations has the topic's keys, which lack the resource id that ours have.
	associations map[topicKey]model.Association
	encrypted    int
}

// contextID is an id with the context that it counts in.
type contextID struct {
	context string
	id      int32
}

func idOf(v *mirror.Version) contextID { return contextID{contextOf(v), v.ID} }

// holders counts the versions that have an id.
type holders struct {
	schema      *mirror.Version
	count, line int
}

func newReplay() *replay {
	return &replay{
		inventory: newInventory(), ids: map[contextID]holders{},
		subjects: map[registry.Subject]map[int32]*mirror.Version{}, associations: map[topicKey]model.Association{},
	}
}

func (p *replay) apply(r record) error {
	p.records++
	subject := registry.ParseSubject(r.key.Subject)
	switch r.key.Type {
	case "SCHEMA":
		return p.schema(subject, r)
	case "DELETE_SUBJECT":
		return p.deleteSubject(subject, r)
	case "CLEAR_SUBJECT":
		return p.clear(subject, r)
	case "CONFIG":
		config, err := valueOf[model.Config](r)
		return cmp.Or(err, p.set(item{Config: &mirror.Config{Scope: string(subject), Config: config}}, r))
	case "MODE":
		mode, err := valueOf[mirror.Mode](r)
		mode.Scope = string(subject)
		return cmp.Or(err, p.set(item{Mode: &mode}, r))
	case "CONTEXT":
		_, err := valueOf[struct{}](r)
		context := p.context(r.key.Context)
		context.Listed = r.value != ""
		return cmp.Or(err, mirror.Canonical(item{Context: context}))
	case "ASSOC":
		return p.association(r)
	case "NOOP":
		return nil
	default:
		return fmt.Errorf("the keytype %.80q is unknown; check that the topic is _schemas, or remove the line", r.key.Type)
	}
}

// valueOf reads a record's value, which for a tombstone is the zero value.
func valueOf[V any](r record) (value V, err error) {
	if r.value != "" {
		if err = api.Unmarshal([]byte(r.value), &value); err != nil {
			err = fmt.Errorf("in the value, %w", err)
		}
	}
	return value, err
}

func (p *replay) set(setting item, r record) error {
	if r.value == "" {
		delete(p.entries, mirror.KeyOf(setting))
		return nil
	}
	return p.add(setting)
}

func (p *replay) schema(subject registry.Subject, r record) error {
	if r.key.Version < 1 {
		return errors.New(`the key needs a "version" from 1`)
	}
	old := p.subjects[subject][r.key.Version]
	if r.value == "" {
		p.purge(old)
		return nil
	}
	v, err := p.readVersion(r)
	if err != nil {
		return err
	}
	context := p.context(contextOf(v))
	context.LastID = max(context.LastID, v.ID)
	if held := p.ids[idOf(v)]; held.count > 0 && held.schema.Text != v.Text {
		p.note("Line %d is skipped, as Confluent skips it: the id %d already has another text, from line %d.", p.line, v.ID, held.line)
		return nil
	}
	p.purge(old)
	held := p.ids[idOf(v)]
	if held.count == 0 {
		held.schema, held.line = v, p.line
	} else if !mirror.SameSchema(held.schema, v) {
		return fmt.Errorf("line %d gave the id %d to the same text with another type, references, metadata or rules; make the two agree", held.line, v.ID)
	}
	held.count++
	p.ids[idOf(v)] = held
	if p.subjects[subject] == nil {
		p.subjects[subject] = map[int32]*mirror.Version{}
	}
	p.subjects[subject][v.Version] = v
	p.put(item{Version: v})
	return nil
}

func (p *replay) readVersion(r record) (*mirror.Version, error) {
	value, err := valueOf[struct {
		api.Schema
		MD5 string `json:"md5"`
	}](r)
	if err != nil {
		return nil, err
	}
	if value.ID == nil || value.Text == "" {
		return nil, errors.New(`the value needs an "id" and a "schema"`)
	}
	value.Subject, value.Version, value.Time, value.GUID = r.key.Subject, r.key.Version, cmp.Or(r.time, value.Time), ""
	if _, encrypted := value.Metadata.Property("__enc__"); encrypted {
		// The GUID is that of the clear values, so it cannot be computed.
		digest, _ := base64.StdEncoding.DecodeString(value.MD5)
		if guid, err := uuid.FromBytes(digest); err == nil {
			value.GUID = guid.String()
		}
		p.encrypted++
	}
	v := versionOf(value.Schema)
	return v, mirror.Canonical(item{Version: v})
}

// purge takes nil for a version that is not there.
func (p *replay) purge(v *mirror.Version) {
	if v == nil {
		return
	}
	held := p.ids[idOf(v)]
	held.count--
	p.ids[idOf(v)] = held
	delete(p.subjects[registry.Subject(v.Subject)], v.Version)
	delete(p.entries, mirror.VersionKey(v).Key())
}

func (p *replay) deleteSubject(subject registry.Subject, r record) error {
	upTo, err := valueOf[model.SubjectVersion](r)
	if err == nil && r.value != "" && upTo.Version < 1 {
		return errors.New(`the value needs the "version" up to which the subject is deleted`)
	}
	for number, v := range p.subjects[subject] {
		v.Deleted = v.Deleted || number <= upTo.Version
	}
	return err
}

// clear purges the soft-deleted versions in a scope.
func (p *replay) clear(scope registry.Subject, r record) error {
	if _, err := valueOf[struct{}](r); err != nil || r.value == "" {
		return err
	}
	purgeDeleted := func(subject registry.Subject) {
		for _, v := range p.subjects[subject] {
			if v.Deleted {
				p.purge(v)
			}
		}
	}
	if scope.Name() != "" {
		purgeDeleted(scope)
		return nil
	}
	for subject := range p.subjects {
		if scope == "" || scope == registry.Everywhere || scope == registry.ContextScope(subject) {
			purgeDeleted(subject)
		}
	}
	return nil
}

func (p *replay) association(r record) error {
	a, err := valueOf[model.Association](r)
	if err != nil {
		return err
	}
	// A resource that moves to another subject gets another key, and the old
	// key's tombstone may come second.
	if old, ok := p.associations[r.key]; ok {
		key := mirror.KeyOf(item{Association: &old})
		if present, ok := p.get(key); ok && *present.Association == old {
			delete(p.entries, key)
		}
		delete(p.associations, r.key)
	}
	if r.value == "" {
		return nil
	}
	a.Updated = cmp.Or(a.Updated, r.time)
	a.Created = cmp.Or(a.Created, a.Updated)
	err = p.add(item{Association: &a})
	p.associations[r.key] = a
	return err
}

func (p *replay) finish() *inventory {
	if p.encrypted > 0 {
		p.note("%d records have sensitive properties that Confluent encrypted. They stay unreadable; only a running source can give them in clear.", p.encrypted)
	}
	p.settle()
	return p.inventory
}
