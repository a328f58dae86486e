package server

import (
	"fmt"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// BenchmarkEnteringImport purges subjects that share one id, as the keys of many
// topics do. The time should grow as their number does.
func BenchmarkEnteringImport(b *testing.B) {
	for _, subjects := range []int{500, 5000} {
		b.Run(fmt.Sprint(subjects), func(b *testing.B) {
			s := start(b, Config{})
			_, err := s.registry.Write(b.Context(), registry.Intent{}, func(tx *registry.Tx) (err error) {
				for i := 0; i < subjects && err == nil; i++ {
					key := storage.VersionKey{Subject: registry.Subject(fmt.Sprint(i, "-key")), Number: 1}
					err = tx.Adopt(registry.Version{VersionKey: key, ID: 1, Deleted: true, Content: model.Content{Text: `"string"`}})
				}
				return err
			})
			for err == nil && b.Loop() {
				_, err = s.registry.DryRun(b.Context(), func(tx *registry.Tx) error { return tx.SetMode("", new("IMPORT"), false) })
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
