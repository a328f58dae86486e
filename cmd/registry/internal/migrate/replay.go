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
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// replay is the state of a Confluent registry part of the way through its topic.
type replay struct {
	*inventory
	// line is the number of the dump's current line, and records counts those applied.
	line, records int

	subjects map[registry.Subject]map[int32]*registry.VersionItem
	ids      map[contextID]idUse
	// associations has them by the topic's keys, which lack the resource id that an
	// item's key has.
	associations map[topicKey]association.MigrationItem
	// encrypted counts the schema records whose sensitive properties are encrypted.
	encrypted int
}

// idUse tells which schema an id stands for, and how many versions have it.
type idUse struct {
	schema *registry.VersionItem
	// line is where the dump first gave the id to that schema.
	line     int
	versions int
}

func newReplay() *replay {
	return &replay{
		inventory:    newInventory(),
		subjects:     map[registry.Subject]map[int32]*registry.VersionItem{},
		ids:          map[contextID]idUse{},
		associations: map[topicKey]association.MigrationItem{},
	}
}

// apply changes the state as Confluent does when it reads the record.
func (p *replay) apply(r record) error {
	p.records++
	subject := registry.ParseSubject(r.key.Subject)
	switch r.key.Type {
	case "SCHEMA":
		return p.applySchema(subject, r)
	case "DELETE_SUBJECT":
		return p.applyDeleteSubject(subject, r)
	case "CLEAR_SUBJECT":
		return p.applyClearSubject(subject, r)
	case "CONFIG":
		config, err := valueOf[model.Config](r)
		return cmp.Or(err, p.applySetting(&registry.ConfigItem{Scope: string(subject), Config: config}, r))
	case "MODE":
		mode, err := valueOf[registry.ModeItem](r)
		mode.Scope = string(subject)
		return cmp.Or(err, p.applySetting(&mode, r))
	case "CONTEXT":
		_, err := valueOf[struct{}](r)
		context := p.context(r.key.Context)
		context.Listed = !r.isTombstone()
		return cmp.Or(err, mirror.Canonicalize(context))
	case "ASSOC":
		return p.applyAssociation(r)
	case "NOOP":
		return nil
	default:
		return fmt.Errorf("the keytype %.80q is unknown; check that the topic is _schemas, or remove the line", r.key.Type)
	}
}

// isTombstone reports whether the record has no value, which deletes its key.
func (r record) isTombstone() bool { return r.value == "" }

// valueOf reads a record's value, which for a tombstone is the zero value.
func valueOf[V any](r record) (V, error) {
	var value V
	if r.isTombstone() {
		return value, nil
	}
	if err := api.Unmarshal([]byte(r.value), &value); err != nil {
		return value, fmt.Errorf("in the value, %w", err)
	}
	return value, nil
}

func (p *replay) applySetting(setting registry.Item, r record) error {
	if r.isTombstone() {
		p.remove(setting.Key())
		return nil
	}
	return p.add(setting)
}

func (p *replay) applySchema(subject registry.Subject, r record) error {
	if r.key.Version < 1 {
		return errors.New(`the key needs a "version" from 1`)
	}
	old := p.subjects[subject][r.key.Version]
	if r.isTombstone() {
		p.purge(old)
		return nil
	}
	v, err := p.readVersion(r)
	if err != nil {
		return err
	}
	context := p.context(contextOf(v))
	context.LastID = max(context.LastID, v.ID)
	if use := p.ids[idOf(v)]; use.versions > 0 && use.schema.Text != v.Text {
		p.note("Line %d is skipped, as Confluent skips it: the id %d already has another text, from line %d.", p.line, v.ID, use.line)
		return nil
	}

	p.purge(old) // This may free the id.
	use := p.ids[idOf(v)]
	if use.versions == 0 {
		use = idUse{schema: v, line: p.line}
	} else if !use.schema.SameSchema(v) {
		return fmt.Errorf("line %d gave the id %d to the same text with another type, references, metadata or rules; "+
			"make the two agree", use.line, v.ID)
	}
	use.versions++
	p.ids[idOf(v)] = use

	if p.subjects[subject] == nil {
		p.subjects[subject] = map[int32]*registry.VersionItem{}
	}
	p.subjects[subject][v.Version] = v
	p.put(v)
	return nil
}

// schemaValue is the value of a SCHEMA record.
type schemaValue struct {
	api.Schema
	// MD5 is the GUID in base64.
	MD5 string `json:"md5"`
}

func (p *replay) readVersion(r record) (*registry.VersionItem, error) {
	value, err := valueOf[schemaValue](r)
	if err != nil {
		return nil, err
	}
	if value.ID == nil || value.Text == "" {
		return nil, errors.New(`the value needs an "id" and a "schema"`)
	}
	v := versionOf(value.Schema)
	v.SubjectVersion = model.SubjectVersion{Subject: r.key.Subject, Version: r.key.Version}
	v.Time = cmp.Or(r.time, value.Time)
	v.GUID = "" // Canonicalize computes it from the content.
	if _, encrypted := value.Metadata.Property("__enc__"); encrypted {
		// The GUID is that of the decrypted properties, so here it has to be read.
		digest, _ := base64.StdEncoding.DecodeString(value.MD5)
		if guid, err := uuid.FromBytes(digest); err == nil {
			v.GUID = guid.String()
		}
		p.encrypted++
	}
	return v, mirror.Canonicalize(v)
}

// purge removes a version for good. It does nothing with nil.
func (p *replay) purge(v *registry.VersionItem) {
	if v == nil {
		return
	}
	use := p.ids[idOf(v)]
	use.versions--
	p.ids[idOf(v)] = use
	delete(p.subjects[v.Owner()], v.Version)
	p.remove(v.Key())
}

// applyDeleteSubject soft-deletes a subject's versions up to the one that the value names.
func (p *replay) applyDeleteSubject(subject registry.Subject, r record) error {
	upTo, err := valueOf[model.SubjectVersion](r)
	if err != nil || r.isTombstone() {
		return err
	}
	if upTo.Version < 1 {
		return errors.New(`the value needs the "version" up to which the subject is deleted`)
	}
	for number, v := range p.subjects[subject] {
		if number <= upTo.Version {
			v.Deleted = true
		}
	}
	return nil
}

// applyClearSubject purges the soft-deleted versions of a subject or a context. As when
// entering IMPORT mode, the default context's scope spans every context.
func (p *replay) applyClearSubject(scope registry.Subject, r record) error {
	if _, err := valueOf[struct{}](r); err != nil || r.isTombstone() {
		return err
	}
	if scope.Name() != "" {
		p.purgeDeleted(scope)
		return nil
	}
	everyContext := scope == "" || scope == registry.Everywhere
	for subject := range p.subjects {
		if everyContext || scope == registry.ContextScope(subject) {
			p.purgeDeleted(subject)
		}
	}
	return nil
}

func (p *replay) purgeDeleted(subject registry.Subject) {
	for _, v := range p.subjects[subject] {
		if v.Deleted {
			p.purge(v)
		}
	}
}

func (p *replay) applyAssociation(r record) error {
	a, err := valueOf[association.MigrationItem](r)
	if err != nil {
		return err
	}
	if old, ok := p.associations[r.key]; ok {
		// A resource that moves to another subject gets another key in the topic, and the
		// old key's tombstone may come second. It must not remove the new association.
		if present, ok := p.get(old.Key()); ok && *present.(*association.MigrationItem) == old {
			p.remove(old.Key())
		}
		delete(p.associations, r.key)
	}
	if r.isTombstone() {
		return nil
	}
	a.Updated = cmp.Or(a.Updated, r.time)
	a.Created = cmp.Or(a.Created, a.Updated)
	err = p.add(&a)
	p.associations[r.key] = a
	return err
}

// finish returns what the registry held at the end of the topic.
func (p *replay) finish() *inventory {
	if p.encrypted > 0 {
		p.note("%d records have sensitive properties that Confluent encrypted. "+
			"They stay unreadable; only a running source can give them in clear.", p.encrypted)
	}
	p.normalize()
	return p.inventory
}
