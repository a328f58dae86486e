package impact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/storage"
)

// How many versions a new schema is compared with.
const (
	maxWritten = 100 // of those in use
	maxUnseen  = 20  // of those whose use was not looked at
)

// audienceBuilder parses the schemas of an audience, and notes all that went into it.
type audienceBuilder struct {
	readers.Audience
	view    *registry.View
	subject registry.Subject
	// level is empty for a floor. refuse has the ids of the warnings that the policy or the floor refuses.
	level  compat.Level
	refuse []string
	parts  storage.Blob
}

func (b *audienceBuilder) refuses(rule compat.Rule) bool { return slices.Contains(b.refuse, rule.ID) }

// levelReadsOld reports whether the level wants a new schema to read old records.
func (b *audienceBuilder) levelReadsOld() bool {
	return slices.Contains(b.level.Directions(), compat.NewReadsOld)
}

func (b *audienceBuilder) digest() string {
	parts := slices.Concat(b.parts, b.Unchecked, storage.Blob{string(b.subject), fmt.Sprint(b.Lenient, b.Unenforced, len(b.Refused))})
	return fmt.Sprintf("%x", parts.Digest())
}

// usable reports whether a schema could be parsed. If not, it notes that, and returns
// only an error that is no fault of the schema or of the caller's grants.
func (b *audienceBuilder) usable(what string, err error) (bool, error) {
	if errcode.Of(err) == 0 {
		return err == nil, err
	}
	reason := "its schema, or one that it refers to, is invalid or has been erased"
	if errcode.Of(err) == errcode.Forbidden { // The error would name a subject that the caller may not see.
		reason = "it refers to a subject that you may not read"
	}
	b.Unchecked = append(b.Unchecked, fmt.Sprintf("%s was not compared with the new schema, because %s.", what, reason))
	return false, nil
}

func (b *audienceBuilder) addDeclared(consumers []consumer.Consumer) error {
	if record, ok := b.view.LatestRecord(b.subject); ok && (len(consumers) > 0 || b.Unenforced) {
		schema, err := parse(b.view, record)
		if err != nil && errcode.Of(err) == 0 {
			return err
		}
		b.Latest = compat.Version{Number: int(record.Number), Schema: schema}
		b.parts = append(b.parts, string(record.Content[:]))
	}
	for _, c := range consumers {
		label := declaredUser(c).label()
		schema, err := c.Parse(b.view)
		ok, err := b.usable("The "+label, err)
		if err != nil {
			return err
		}
		if ok {
			digest := c.Digest()
			b.Consumers = append(b.Consumers, readers.Consumer{Label: label, Schema: schema})
			b.parts = append(b.parts, label, string(digest[:]))
		}
	}
	return nil
}

func (b *audienceBuilder) addObserved(seen observed, consumers []consumer.Consumer) error {
	b.Watched = strings.Join(seen.watched, " ")
	b.Undeclared = nameSome(undeclared(seen.users, consumers), User.String)
	writers := map[int32][]User{}
	for _, u := range seen.users {
		if u.Role == Producer || u.Role == Topic {
			writers[u.Version] = append(writers[u.Version], u)
		}
	}
	numbers := slices.Sorted(maps.Keys(writers))
	if excess := len(numbers) - maxWritten; excess > 0 {
		b.Unchecked = append(b.Unchecked, fmt.Sprintf("Over %d versions are in use, so those before version %d were not compared.",
			maxWritten, numbers[excess]))
		numbers = numbers[excess:]
	}
	for _, number := range numbers {
		if err := b.addWritten(number, writers[number], seen.users); err != nil {
			return err
		}
	}
	return nil
}

func (b *audienceBuilder) addWritten(number int32, users, all []User) error {
	record, exists := b.view.Records.Version(storage.VersionKey{Subject: b.subject, Number: number})
	if !exists {
		return nil
	}
	schema, err := parse(b.view, record)
	if ok, err := b.usable(fmt.Sprintf("Version %d, which is in use,", number), err); !ok {
		return err
	}
	isRegistrant := func(u User) bool { return b.writesNothing(u, all) }
	written := readers.Written{
		Version:    compat.Version{Number: int(number), Schema: schema},
		Producers:  nameSome(where(users, func(u User) bool { return u.Role == Producer && !isRegistrant(u) }), User.label),
		Topics:     nameSome(where(users, func(u User) bool { return u.Role == Topic }), User.label),
		Registrant: nameSome(where(users, isRegistrant), User.label),
	}
	b.Written = append(b.Written, written)
	b.parts = append(b.parts, storage.NumberPart(number), string(record.Content[:]), written.Producers, written.Topics, written.Registrant)
	return nil
}

// writesNothing reports whether to doubt that the client which created a version also produces it.
// Somebody creates every version, so a warning would otherwise come with each change that FORWARD
// or NONE allows, and for each old version of a CI job. A policy about producers takes no such chance.
func (b *audienceBuilder) writesNothing(client User, all []User) bool {
	if !client.OnlyRegistered || b.refuses(readers.ProducedUnreadable) {
		return false
	}
	isLaterUse := func(u User) bool { return u.Role == Producer && u.login == client.login && u.Version > client.Version }
	movedOn := client.login != "" && slices.ContainsFunc(all, isLaterUse)
	return movedOn || !b.levelReadsOld()
}

// undeclared lists the clients that consume and have no declaration of their name, each with its newest version.
func undeclared(users []User, consumers []consumer.Consumer) []User {
	named := map[string]bool{}
	for _, c := range consumers {
		named[c.Name] = true
	}
	var found []User
	for _, u := range slices.Backward(users) {
		if name := cmp.Or(u.login, u.Name); u.Role == Consumer && !named[name] {
			named[name] = true
			found = append(found, u)
		}
	}
	return found
}

// addUnseen adds the versions whose use was not looked at. A policy that relies on that look gets
// all of them. Otherwise a report gets those of which the level, by passing, might seem to speak.
func (b *audienceBuilder) addUnseen(seen observed, reported bool) error {
	demanded := slices.ContainsFunc(b.refuse, readers.NeedsObservations)
	levelMisleads := reported && len(b.Refused) == 0 && b.levelReadsOld() && !b.level.Transitive()
	if !demanded && !levelMisleads {
		return nil
	}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(seen.blindSpots))) {
		record, exists := b.view.Records.Version(storage.VersionKey{Subject: b.subject, Number: number})
		why := b.unknownUse(number, seen.blindSpots[number], demanded)
		if !exists || why == "" {
			continue
		}
		if len(b.Unseen) == maxUnseen {
			if demanded {
				b.Unchecked = append(b.Unchecked, fmt.Sprintf("Versions up to %d were not compared, and may still be in use: %s.", number, why))
			}
			break
		}
		schema, err := parse(b.view, record)
		if errcode.Of(err) != 0 && !demanded {
			continue // Nobody has asked about this version.
		}
		ok, err := b.usable(fmt.Sprintf("Version %d, which may be in use,", number), err)
		if err != nil {
			return err
		}
		if ok {
			b.Unseen = append(b.Unseen, readers.Unseen{Version: compat.Version{Number: int(number), Schema: schema}, Why: why, Demanded: demanded})
			b.parts = append(b.parts, storage.NumberPart(number), string(record.Content[:]), why)
		}
	}
	return nil
}

// unknownUse words the part of a version's blind spot that still matters. It is empty if none does.
func (b *audienceBuilder) unknownUse(number int32, spot blindSpot, demanded bool) string {
	var known readers.Written
	if i := slices.IndexFunc(b.Written, func(w readers.Written) bool { return w.Number == int(number) }); i >= 0 {
		known = b.Written[i]
	}
	matters := func(rule compat.Rule, users string) bool {
		if !demanded { // One known use is warning enough.
			return known.Producers == "" && known.Topics == ""
		}
		onlyUnchecked := !b.refuses(readers.ProducedUnreadable) && !b.refuses(readers.RetainedUnreadable)
		return users == "" && (b.refuses(rule) || onlyUnchecked)
	}
	if !matters(readers.ProducedUnreadable, known.Producers) {
		spot.clients = ""
	}
	if !matters(readers.RetainedUnreadable, known.Topics) {
		spot.topics = ""
	}
	return spot.String()
}
