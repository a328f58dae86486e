package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxKeyBytes keeps an item's key, and the index keys made of it, storable.
const maxKeyBytes = 5 << 10

// KeyOf is the key of the record that an item is in a registry of ours.
func KeyOf(it Item) storage.Key {
	switch {
	case it.Context != nil:
		return storage.KindContext.Key(it.Context.Name)
	case it.Version != nil:
		return VersionKey(it.Version).Key()
	case it.Config != nil:
		return registry.ConfigKey(SubjectOf(it))
	case it.Mode != nil:
		return registry.ModeKey(SubjectOf(it))
	case it.Association != nil:
		return association.Key(*it.Association)
	case it.KEK != nil:
		return storage.KindKEK.Key(it.KEK.Name)
	default:
		return keys.DEKKey(*it.DEK)
	}
}

func VersionKey(v *Version) storage.VersionKey {
	return storage.VersionKey{Subject: registry.Subject(v.Subject), Number: v.Version}
}

// SubjectOf is the subject or the scope that an item belongs to.
func SubjectOf(it Item) registry.Subject {
	switch {
	case it.Context != nil:
		return storage.NewSubject(it.Context.Name, "")
	case it.Version != nil:
		return registry.Subject(it.Version.Subject)
	case it.Config != nil:
		return registry.Subject(it.Config.Scope)
	case it.Mode != nil:
		return registry.Subject(it.Mode.Scope)
	case it.Association != nil:
		return registry.Subject(it.Association.Subject)
	case it.DEK != nil:
		return registry.Subject(it.DEK.Subject)
	default:
		return registry.Everywhere
	}
}

// Either is the item that a change is about.
func Either(c Change) Item { return *cmp.Or(c.After, c.Before) }

// Describe names an item in a message.
func Describe(it Item) string {
	switch owner := registry.Describe(SubjectOf(it)); {
	case it.Context != nil:
		return "the id counter of " + owner
	case it.Version != nil:
		return fmt.Sprintf("version %d of %s", it.Version.Version, owner)
	case it.Config != nil:
		return "the config of " + owner
	case it.Mode != nil:
		return "the mode of " + owner
	case it.Association != nil:
		return fmt.Sprintf("the %s association of the resource %.300q", it.Association.Part, it.Association.ID)
	case it.KEK != nil:
		return fmt.Sprintf("the KEK %.300q", it.KEK.Name)
	default:
		return fmt.Sprintf("version %d of the %s DEK of %s under %.300q", it.DEK.Version, it.DEK.Algorithm, owner, it.DEK.KEKName)
	}
}

// Outline says enough of an item to tell it from its rival. It shows no key.
func Outline(it Item) string {
	switch {
	case it.Context != nil:
		return fmt.Sprintf("the last id %d", it.Context.LastID)
	case it.Version != nil && it.Version.Deleted:
		return fmt.Sprintf("id %d, GUID %s, soft-deleted", it.Version.ID, it.Version.GUID)
	case it.Version != nil:
		return fmt.Sprintf("id %d, GUID %s", it.Version.ID, it.Version.GUID)
	case it.Config != nil:
		return fmt.Sprintf("%.200s", model.Encode(it.Config.Config))
	case it.Mode != nil:
		return string(it.Mode.Mode)
	case it.Association != nil:
		return fmt.Sprintf("%.300s", model.Encode(it.Association.Tie))
	default:
		return ""
	}
}

// Canonical checks an item from outside, and spells it as a registry of ours
// would. It works in place.
func Canonical(it Item) error {
	members := 0
	for _, set := range []bool{it.Context != nil, it.Version != nil, it.Config != nil, it.Mode != nil, it.Association != nil, it.KEK != nil, it.DEK != nil} {
		if set {
			members++
		}
	}
	if members != 1 {
		return errcode.Unprocessable.Errorf("An item has %d members. Give it one, such as a version or a config.", members)
	}
	fault := tidy(it)
	if len(KeyOf(it)) > maxKeyBytes || len(SubjectOf(it)) > maxKeyBytes {
		fault = "its name is too long"
	}
	if fault != "" {
		return errcode.Unprocessable.Errorf("Cannot store %s: %s.", Describe(it), fault)
	}
	return nil
}

// tidy does the work of canonical, and says what is wrong.
func tidy(it Item) (fault string) {
	subject := string(registry.ParseSubject(string(SubjectOf(it))))
	switch {
	case it.Context != nil:
		if c := it.Context; !strings.HasPrefix(c.Name, ".") || strings.Contains(c.Name, ":") || c.LastID < 0 {
			return "a context's name starts with a dot and has no colon, and its ids start at 0"
		}
	case it.Version != nil:
		it.Version.Subject = subject
		return tidyVersion(it.Version)
	case it.Config != nil:
		it.Config.Scope = subject
		return tidyConfig(&it.Config.Config)
	case it.Mode != nil:
		mode, err := model.ParseMode(string(it.Mode.Mode))
		if err != nil {
			return strings.TrimSuffix(err.Error(), ".")
		}
		it.Mode.Scope, it.Mode.Mode = subject, mode
	case it.Association != nil:
		a := it.Association
		if a.Subject = subject; a.ID == "" || a.Type == "" || a.Part == "" || a.Lifecycle == "" {
			return "it needs a resourceId, a resourceType, an associationType and a lifecycle"
		}
	case it.KEK != nil && it.KEK.Name == "":
		return "it needs a name"
	case it.DEK != nil:
		if it.DEK.Subject = subject; it.DEK.KEKName == "" || it.DEK.Algorithm == "" || it.DEK.Version < 1 {
			return "it needs a kekName, an algorithm and a version from 1"
		}
	}
	return ""
}

func tidyVersion(v *Version) (fault string) {
	v.Content = v.Canonical()
	guid, err := uuid.Parse(v.GUID)
	if v.GUID == "" {
		guid, err = v.Content.GUID(), nil
	}
	switch {
	case err != nil:
		return fmt.Sprintf("%.80q is not a GUID", v.GUID)
	case v.Version < 1 || v.ID < 0:
		return "version numbers start at 1 and ids at 0"
	case registry.ContextScope(registry.Subject(v.Subject)) == registry.Everywhere:
		return "that context holds only settings"
	}
	for _, r := range v.References {
		if len(r.Subject) > maxKeyBytes/2 {
			return "the name of a subject that it refers to is too long"
		}
	}
	v.GUID = guid.String()
	return ""
}

func tidyConfig(c *model.Config) (fault string) {
	patch := model.ConfigPatch{Policy: model.Set(c.Policy)}
	if c.Level != "" {
		patch.Level = model.Set(new(string(c.Level)))
	}
	tidied, err := patch.Apply(*c)
	if err != nil {
		return strings.TrimSuffix(err.Error(), ".")
	}
	*c = tidied
	return ""
}

// Same reports whether two canonical items with one key mean the same.
func Same(a, b Item) bool {
	if a.Version != nil {
		return a.Version.Deleted == b.Version.Deleted && SameSchema(a.Version, b.Version)
	}
	return model.Encode(essence(a)) == model.Encode(essence(b))
}

func SameSchema(a, b *Version) bool {
	return a.ID == b.ID && a.GUID == b.GUID && a.Type == b.Type && a.Text == b.Text &&
		slices.Equal(a.References, b.References) && a.Metadata.Equal(b.Metadata) && a.RuleSet.Equal(b.RuleSet)
}

// essence is an item without what Confluent's routes neither take nor tell.
func essence(it Item) Item {
	switch {
	case it.Config != nil:
		it.Config = &Config{Config: it.Config.InForce()}
	case it.Association != nil:
		it.Association = &model.Association{Tie: it.Association.Tie, Resource: it.Association.Resource}
	case it.KEK != nil:
		it.KEK = new(*it.KEK)
		it.KEK.Time = 0
	case it.DEK != nil:
		it.DEK = new(*it.DEK)
		it.DEK.Time = 0
	}
	return it
}

// TimeOf is when an item was written, in epoch milliseconds, or 0 if unknown.
func TimeOf(it Item) int64 {
	switch {
	case it.Version != nil:
		return it.Version.Time
	case it.Association != nil:
		return it.Association.Updated
	case it.KEK != nil:
		return it.KEK.Time
	case it.DEK != nil:
		return it.DEK.Time
	default:
		return 0
	}
}
