package migrate

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// maxBadRecords is how many bad records an error lists.
const maxBadRecords = 10

// replay is the state of a registry part of the way through its topic.
type replay struct {
	*inventory
	// at is the place of the current record.
	at place
	// understood counts the records that stored something. Tombstones and NOOPs do not.
	understood int
	// bad has an error for each record that could not be read.
	bad []error

	sequencer sequencer
	skipped   map[registry.Subject]map[int32]skippedVersion
	// foreign are the records without a registry's key, and outOfSequence those that Redpanda ignored.
	foreign, outOfSequence ignored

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
	// at is where the topic first gave the id to that schema.
	at       place
	versions int
}

func newReplay() *replay {
	return &replay{
		inventory:    newInventory(),
		skipped:      map[registry.Subject]map[int32]skippedVersion{},
		subjects:     map[registry.Subject]map[int32]*registry.VersionItem{},
		ids:          map[contextID]idUse{},
		associations: map[topicKey]association.MigrationItem{},
	}
}

// take applies the next record, unless reading it has failed with readErr.
func (p *replay) take(at place, r record, readErr error) {
	p.at = at
	err := readErr
	if err == nil {
		err = p.applyInSequence(r)
	}
	if err != nil {
		p.reject(at, err)
	}
}

// takeMessage is take for the exact bytes of a message; r has its time and offset, if known.
// Here a key that is not a registry's cannot be a fault of printing. Something else wrote that
// message to the topic, and the registry passed it over.
func (p *replay) takeMessage(at place, key, value []byte, r record) {
	err := r.readKey(key)
	if err != nil && !bytes.Contains(key, []byte("keytype")) {
		p.foreign.add(at)
		return
	}
	r.setValue(string(value))
	p.take(at, r, err)
}

func (p *replay) reject(at place, err error) { p.bad = append(p.bad, fmt.Errorf("%s: %w", at, err)) }

// applyInSequence applies a record unless Redpanda would ignore it.
func (p *replay) applyInSequence(r record) error {
	drift := p.sequencer.drift(r)
	switch {
	case drift == 0:
		if !r.isTombstone() && r.key.Type != "NOOP" {
			p.understood++
		}
		return p.apply(r)
	case drift < 0 && r.key.Type == "SCHEMA":
		// No race does this, so the registry that wrote the record may well have served it.
		v, err := p.readVersion(r)
		if err != nil {
			return err
		}
		p.spendID(v)
		p.skip(v, `its "seq" is beyond its offset, as in a copy of Redpanda's topic; read the original, or dump it without offsets`)
	default:
		p.outOfSequence.add(p.at)
	}
	return nil
}

// apply changes the state as a registry does when it reads the record.
func (p *replay) apply(r record) error {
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
		return fmt.Errorf("the keytype %.80q is unknown; check that the topic is _schemas", r.key.Type)
	}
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
		delete(p.skipped[subject], r.key.Version)
		return nil
	}
	v, err := p.readVersion(r)
	if err != nil {
		return err
	}
	p.spendID(v)
	if use := p.ids[idOf(v)]; use.versions > 0 {
		if !sameText(use.schema.Text, v.Text) {
			p.skip(v, fmt.Sprintf("%s gave its id %d to another text, which is %s", use.at, v.ID, use.schema.Describe()))
			return nil
		}
		if v.Text != use.schema.Text {
			v.Text = use.schema.Text
			v.GUID = "" // Canonicalize computes it from the content.
			if err := mirror.Canonicalize(v); err != nil {
				return err
			}
		}
	}

	delete(p.skipped[subject], v.Version)
	p.purge(old) // This may free the id.
	use := p.ids[idOf(v)]
	if use.versions == 0 {
		use = idUse{schema: v, at: p.at}
	} else if !use.schema.SameSchema(v) {
		return fmt.Errorf("%s gave the id %d to the same text with another type, references, metadata or rules; "+
			"make the two agree", use.at, v.ID)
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

// spendID moves the id counter up to a version's id.
func (p *replay) spendID(v *registry.VersionItem) {
	context := p.context(contextOf(v))
	context.LastID = max(context.LastID, v.ID)
}

// sameText reports whether two texts are equal, or are JSON that differs only in spacing and
// the order of members. Karapace spells a schema anew when it reads it, and writes that
// spelling with a soft delete or under another subject.
func sameText(a, b string) bool {
	if a == b {
		return true
	}
	first, second := jsontext.Value(a), jsontext.Value(b)
	sorted := jsontext.ReorderRawObjects(true)
	return first.Format(sorted) == nil && second.Format(sorted) == nil && bytes.Equal(first, second)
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
// Redpanda names none, or ignores it, and deletes all so far.
func (p *replay) applyDeleteSubject(subject registry.Subject, r record) error {
	upTo, err := valueOf[model.SubjectVersion](r)
	if err != nil || r.isTombstone() {
		return err
	}
	namesOnlySubject := upTo.Version == 0 && upTo.Subject != ""
	if r.key.Seq != nil || namesOnlySubject {
		upTo.Version = math.MaxInt32
	}
	if upTo.Version < 1 {
		return errors.New(`the value needs the "version" up to which the subject is deleted`)
	}
	for number, v := range p.subjects[subject] {
		if number <= upTo.Version {
			v.Deleted = true
		}
	}
	for number, v := range p.skipped[subject] {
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

// finish returns what the registry held at the end of the topic. It fails if any record was
// bad, or if none was understood.
func (p *replay) finish() (*inventory, error) {
	if more := len(p.bad) - maxBadRecords; more > 0 {
		p.bad = append(p.bad[:maxBadRecords], fmt.Errorf("and %d more bad records", more))
	}
	if len(p.bad) > 0 {
		return nil, errors.Join(p.bad...)
	}
	if p.understood == 0 {
		return nil, errors.New("it holds no record of a schema or a setting that a registry would read; " +
			"check that it is the registry's topic, from the beginning and with its values")
	}
	if err := p.sequencer.finish(p.inventory); err != nil {
		return nil, err
	}
	p.reportSkipped()
	p.addNotes()
	p.normalize()
	return p.inventory, nil
}

func (p *replay) addNotes() {
	if p.foreign.count > 0 {
		p.note("Skipped for want of a registry's key, as the registry skips it: %s.", &p.foreign)
	}
	if p.outOfSequence.count > 0 {
		p.note(`Skipped because its "seq" is not its offset, as Redpanda skips it: %s.`, &p.outOfSequence)
	}
	if p.encrypted > 0 {
		p.note("%d records have sensitive properties that Confluent encrypted. "+
			"They stay unreadable; only a running source can give them in clear.", p.encrypted)
	}
	if !p.hasLevel("") && !p.hasLevel(registry.Everywhere) {
		p.note("The topic sets no global compatibility level, and lacks the default level in the old server's configuration. "+
			"If that was not %s, set it on the target with `registry config --set compatibility=LEVEL`.", model.DefaultLevel)
	}
}

func (p *replay) hasLevel(scope registry.Subject) bool {
	config, found := p.get(registry.ConfigKey(scope))
	return found && config.(*registry.ConfigItem).Level != ""
}
