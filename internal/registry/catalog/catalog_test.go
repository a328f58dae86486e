package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// filled is a registry that holds the versions as they are. A number that is
// left out is 1, an id the version's place in the list, and a type Avro.
func filled(t testing.TB, versions ...registry.Version) *registry.Registry {
	t.Helper()
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	r := registry.New(registry.Config{Store: store, Formats: formats.All()})
	place := int32(0)
	for batch := range slices.Chunk(versions, 2000) {
		for i := range batch {
			if place++; batch[i].ID == 0 {
				batch[i].ID = place
			}
			batch[i].Number = max(batch[i].Number, 1)
		}
		write(t, r, func(tx *registry.Tx) error {
			for _, version := range batch {
				if err := tx.Adopt(version); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return r
}

func write(t testing.TB, r *registry.Registry, fn func(*registry.Tx) error) {
	t.Helper()
	if _, err := r.Write(t.Context(), registry.Intent{Action: "test"}, fn); err != nil {
		t.Fatal(err)
	}
}

func read[T any](ctx context.Context, t testing.TB, r *registry.Registry, fn func(*registry.View) (T, error)) (answer T) {
	t.Helper()
	if err := r.Read(ctx, func(v *registry.View) (err error) {
		answer, err = fn(v)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return answer
}

// version refers to version 1 of each target, by the target's name.
func version(subject, text string, targets ...string) registry.Version {
	v := registry.Version{VersionKey: storage.VersionKey{Subject: registry.Subject(subject)}, Content: model.Content{Text: text}}
	for _, target := range targets {
		v.References = append(v.References, model.Reference{Name: target, Subject: target, Version: 1})
	}
	return v
}

func with(v registry.Version, change func(*registry.Version)) registry.Version {
	change(&v)
	return v
}

func typed(schemaType string, v registry.Version) registry.Version {
	v.Type = schemaType
	return v
}

// avro is a record of strings.
func avro(name string, fields ...string) string {
	members := make([]string, len(fields))
	for i, field := range fields {
		members[i] = fmt.Sprintf(`{"name":%q,"type":"string"}`, field)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(members, ","))
}

func numbered(format string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

// allBut may read every subject except one.
type allBut registry.Subject

func (hidden allBut) Allows(permission registry.Permission, subject registry.Subject) bool {
	return permission == registry.Read && subject != registry.Subject(hidden)
}

func (allBut) Sees(string) bool { return true }

// hiding is a reader who may not see a subject.
func hiding(t testing.TB, subject registry.Subject) context.Context {
	return registry.WithCaller(t.Context(), registry.Caller{Name: "reader", Grants: allBut(subject)})
}
