package usage

import (
	"encoding/hex"
	"fmt"
	"hash/maphash"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// role is how a client used a version. The values are stored, and index [counts].
type role uint8

const (
	producer role = iota
	consumer
	fetcher
	roles
)

// Use is what one answer says about its client. The zero value says nothing.
type Use struct {
	target target
	role   role
	// hash covers the rest. It is worked out once for all the requests that a cached answer serves.
	hash uint64
}

func newUse(used target, as role) Use {
	use := Use{target: used, role: as}
	use.hash = maphash.Comparable(seed, use)
	return use
}

// target is what was used: one version, or a schema that several versions have.
type target struct {
	Subject registry.Subject `json:"subject,omitzero"`
	Number  int32            `json:"version,omitzero"`
	// ID and Registered, in Unix milliseconds, tell the version from one that takes its number after a purge.
	ID         int32 `json:"id,omitzero"`
	Registered int64 `json:"registered,omitzero"`

	// Schema is the digest of the shared schema. Context is empty if it is meant in every context.
	Schema  string `json:"schema,omitzero"`
	Context string `json:"context,omitzero"`
}

func versionTarget(version registry.Version) target {
	return target{Subject: version.Subject, Number: version.Number, ID: version.ID, Registered: version.Time.UnixMilli()}
}

func recordTarget(record storage.Version) target {
	return versionTarget(registry.Version{VersionKey: record.VersionKey, ID: record.ID, Time: record.Time})
}

func schemaTarget(record storage.Version, context string) target {
	return target{Schema: hex.EncodeToString(record.Content[:]), Context: context}
}

// group is the same for all versions of a subject, and for a shared schema in all contexts.
func (t target) group() string {
	if t.Schema != "" {
		return "schema " + t.Schema
	}
	return "subject " + string(t.Subject)
}

// key tells the targets of a group apart.
func (t target) key() string {
	return fmt.Sprintf("%d %d %d %q", t.Number, t.ID, t.Registered, t.Context)
}

// Produced is a registration or a lookup that was answered with a version.
func Produced(version registry.Version) Use {
	return newUse(versionTarget(version), producer)
}

// Fetched is a read of a version by its subject. That is how a serializer gets the latest
// version or a reference, and also how people browse.
func Fetched(version registry.Version) Use {
	return newUse(versionTarget(version), fetcher)
}

// ConsumedByID is a fetch by id that was answered with a version. If several subjects have the id
// and the hint names none of them, the client may be reading any, so the use counts for all.
func ConsumedByID(v *registry.View, version registry.Version, hint registry.Subject) Use {
	context := version.Subject.Context()
	if hint.Name() != version.Subject.Name() && hasOtherHolder(v, version, context, version.ID) {
		return consumedShared(v, version, context)
	}
	return newUse(versionTarget(version), consumer)
}

// ConsumedByGUID is [ConsumedByID] for a GUID, which names a schema in every context.
func ConsumedByGUID(v *registry.View, version registry.Version) Use {
	for identity := range v.Records.Identities(version.GUID) {
		if hasOtherHolder(v, version, identity.Context, identity.ID) {
			return consumedShared(v, version, "")
		}
	}
	return newUse(versionTarget(version), consumer)
}

// hasOtherHolder reports whether the caller may read an id in another subject than the version's.
func hasOtherHolder(v *registry.View, version registry.Version, context string, id int32) bool {
	for holder := range v.Records.Holders(context, id) {
		if holder.Subject != version.Subject && v.Allows(registry.Read, holder.Subject) {
			return true
		}
	}
	return false
}

func consumedShared(v *registry.View, version registry.Version, context string) Use {
	record, _ := v.Records.Version(version.VersionKey)
	return newUse(schemaTarget(record, context), consumer)
}
