package sources_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	plain     = `syntax = "proto3"; message M { int32 a = 1; }`
	commented = plain + " // Why."
	fixed     = `{"type":"fixed","name":"F","size":1}`
)

// offer registers a text with a source, and answers "kept", "same", or why the source was passed over.
func offer(schemaType, text string, source sources.Source) registrytest.Step {
	return func(tx *registry.Tx) (any, error) {
		version, verdict, err := tx.RegisterJudged("s", registry.Request{Content: model.Content{Type: schemaType, Text: text}})
		if err != nil {
			return nil, err
		}
		kept, err := sources.Keep(tx, sources.Offer{Source: source, Sent: text, Version: version, IsNew: verdict != nil})
		switch {
		case errors.Is(err, sources.ErrNotKept):
			return strings.TrimPrefix(err.Error(), sources.ErrNotKept.Error()+": "), nil
		case kept:
			return "kept", err
		default:
			return "same", err
		}
	}
}

func proto(text string) registrytest.Step { return offer("PROTOBUF", text, sources.Source{}) }

func TestWhichSourcesAreKept(t *testing.T) {
	idl := sources.Source{Path: "a/m.avdl", Text: `schema F; import idl "f.avdl";`, Language: "Avro IDL", Entry: "F"}
	withImport := func(path, text string) registrytest.Step {
		source := idl
		source.Imports = []sources.Import{{Path: path, Text: text}}
		return offer("AVRO", fixed, source)
	}
	const another = "It cannot be verified, because it gives another schema than the one that was sent."
	given := []registrytest.Step{proto(commented)}
	registrytest.Run(t, registry.Config{}, []registrytest.Case{
		{Name: "with a new version", When: proto(plain), Want: "kept"},
		{Name: "another comment", Given: given, When: proto(plain + " // Why not."), Want: "kept"},
		{Name: "a comment removed", Given: given, When: proto(plain), Want: "kept"},
		{Name: "another layout", Given: given, When: proto(strings.ReplaceAll(commented, "; ", ";\r\n")), Want: "same"},
		{Name: "another schema", When: offer("PROTOBUF", plain, sources.Source{Text: "message N {}"}), Want: another},
		{Name: "an import beside it", When: withImport("a/f.avdl", "fixed F(1);"), Want: "kept"},
		{Name: "an import under a root", When: withImport("lib/f.avdl", "fixed F(1);"), Want: "kept"},
		{
			Name: "the stored text in place of a translated source", Given: []registrytest.Step{withImport("a/f.avdl", "fixed F(1);")},
			When: offer("AVRO", fixed, sources.Source{}), Want: "same",
		},
		{Name: "an import that differs", When: withImport("a/f.avdl", "fixed F(2);"), Want: another},
		{
			Name: "an import outside", When: withImport("../f.avdl", "fixed F(1);"),
			Want: `Each of its files needs a short, relative path of its own, unlike "../f.avdl".`,
		},
		{
			Name: "an unknown language", When: offer("AVRO", fixed, sources.Source{Text: "?", Language: "Thrift"}),
			Want: `It cannot be verified, because this registry does not read "Thrift".`,
		},
		{
			Name: "by a reader", Given: given, When: proto(plain + " // Mine."), As: registrytest.Grants{registry.Read: {"s"}},
			Then: func(tx *registry.Tx) (any, error) {
				version, err := tx.Version("s", 1, false)
				return sources.Get(tx.View, version).Text, err
			},
			Want: commented,
		},
	})
}

func TestAPurgeErasesTheSource(t *testing.T) {
	r := registrytest.New(t, registry.Config{Hooks: registry.Hooks{BeforePurge: []registry.PurgeHook{sources.BeforePurge}}})
	var digest storage.Digest
	isStored := func(tx *registry.Tx) (any, error) {
		for _, record := range tx.Records.Scan(storage.KindSource.Key()) {
			digest = record.Blob
		}
		_, stored := tx.Records.Blob(digest)
		return stored, nil
	}
	softDelete := func(tx *registry.Tx) (any, error) { return tx.DeleteSubject("s") }
	purge := func(tx *registry.Tx) (any, error) { return tx.PurgeSubject("s") }
	if registrytest.Do(t, r, proto(commented), softDelete, isStored) != true {
		t.Error("a soft delete has erased the source")
	}
	if registrytest.Do(t, r, purge, isStored) != false {
		t.Error("a purge has left the source")
	}
}
