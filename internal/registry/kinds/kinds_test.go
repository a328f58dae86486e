package kinds_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// The store is asked about every possible kind, so that this test cannot miss a new one.
func TestEveryKindThatTheStoreTakesIsDeclaredOnce(t *testing.T) {
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	declarations := map[storage.Kind]int{}
	for kind := range kinds.All() {
		declarations[kind.ID]++
	}
	for b := range math.MaxUint8 + 1 {
		id := storage.Kind(b)
		_, err := store.Update(t.Context(), storage.Write{}, func(tx *storage.Tx) error {
			tx.Put(id.Key("part"), storage.Record{Value: "value"})
			return nil
		})
		want := 1
		if err != nil && strings.Contains(err.Error(), "of no known kind") {
			want = 0
		}
		if declarations[id] != want {
			t.Errorf("the kind %q has %d declarations in kinds.go, want %d", rune(id), declarations[id], want)
		}
	}
}

func TestEveryDeclarationIsComplete(t *testing.T) {
	names := map[string]bool{}
	for kind := range kinds.All() {
		if kind.Name == "" || names[kind.Name] {
			t.Errorf("the kind %q needs a Name of its own, not %q", rune(kind.ID), kind.Name)
		}
		names[kind.Name] = true
		if kind.Scope == nil || kind.MayRead == nil || kind.Describe == nil || kind.Undo == nil {
			t.Errorf("%s lacks one of Scope, MayRead, Describe and Undo", kind.Name)
		}
		if m := kind.Migration; m != nil && (m.Noun == "" || m.Export == nil) {
			t.Errorf("the Migration of %s lacks its Noun or its Export", kind.Name)
		}
	}
}

func TestEveryMigratedKindHasAMemberInTheEnvelope(t *testing.T) {
	members := map[string]storage.Kind{}
	for field := range reflect.TypeFor[mirror.Envelope]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		item := reflect.New(field.Type.Elem()).Interface().(registry.Item)
		members[name] = item.Key().Kind()
	}
	for kind := range kinds.All() {
		id, isMember := members[kind.Name]
		if migrated := kind.Migration != nil; migrated != isMember {
			t.Errorf("%s has a Migration: %t, but a member in mirror.Envelope: %t", kind.Name, migrated, isMember)
		}
		if isMember && id != kind.ID {
			t.Errorf("the member %q holds an item of the kind %q", kind.Name, rune(id))
		}
		delete(members, kind.Name)
	}
	for name := range members {
		t.Errorf("the member %q of mirror.Envelope is named after no kind", name)
	}
}
