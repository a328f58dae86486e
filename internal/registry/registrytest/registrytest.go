// Package registrytest gives tests a registry over a real store, and a table
// form for its rules: given some writes, when a caller does this, expect that.
package registrytest

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// New makes a registry over an empty store that lasts as long as the test. It
// has all formats unless the config lists some.
func New(t testing.TB, config registry.Config) *registry.Registry {
	t.Helper()
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	config.Store = store
	if config.Formats == nil {
		config.Formats = formats.All()
	}
	return registry.New(config)
}

// Step is a write or a read. It returns its answer in a form that is easy to compare.
type Step func(tx *registry.Tx) (any, error)

// Try runs a step as one write, by the caller that ctx names.
func Try(ctx context.Context, r *registry.Registry, step Step) (answer any, err error) {
	_, err = r.Write(ctx, registry.Intent{Action: "test"}, func(tx *registry.Tx) (err error) {
		answer, err = step(tx)
		return err
	})
	return answer, err
}

// Do runs each step as a write of its own, and returns the last answer. It ends
// the test if one fails.
func Do(t testing.TB, r *registry.Registry, steps ...Step) (answer any) {
	t.Helper()
	for i, step := range steps {
		var err error
		answer, err = Try(t.Context(), r, step)
		if err != nil {
			t.Fatalf("step %d: %v", i+1, err)
		}
	}
	return answer
}

// Case is one row of a table of rules.
type Case struct {
	Name string
	// Given is run first, by a caller who may do anything.
	Given []Step
	// When is the step under test. It runs with the grants in As, or with every
	// permission if As is nil.
	When Step
	As   Grants
	// Refused is the code of the error that When must give, or 0 for no error.
	Refused errcode.Code
	// Then, if set, reads the state afterwards with every permission.
	Then Step
	// Want is the answer of Then, or of When if there is no Then.
	Want any
}

// Run runs each case on a registry of its own.
func Run(t *testing.T, config registry.Config, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.run(t, New(t, config))
		})
	}
}

func (c Case) run(t *testing.T, r *registry.Registry) {
	Do(t, r, c.Given...)
	ctx := t.Context()
	if c.As != nil {
		ctx = registry.WithCaller(ctx, registry.Caller{Name: "tester", Grants: &c.As})
	}
	got, err := Try(ctx, r, c.When)
	failed := err != nil
	mustFail := c.Refused != 0
	if failed != mustFail || errcode.Of(err) != c.Refused {
		t.Fatalf("got error code %d (%v), want %d", int(errcode.Of(err)), err, int(c.Refused))
	}
	if failed {
		got = nil
	}
	if c.Then != nil {
		got = Do(t, r, c.Then)
	}
	if !reflect.DeepEqual(got, c.Want) {
		t.Errorf("got %#v, want %#v", got, c.Want)
	}
}

// Grants lists the subjects and scopes on which a caller has each permission. A
// grant on a context or on [registry.Everywhere] covers all that is in it.
type Grants map[registry.Permission][]registry.Subject

// Allows implements [registry.Grants].
func (g *Grants) Allows(permission registry.Permission, subject registry.Subject) bool {
	scopes := registry.Scopes(subject)
	return slices.ContainsFunc((*g)[permission], func(granted registry.Subject) bool {
		return slices.Contains(scopes[:], granted)
	})
}

// Sees implements [registry.Grants].
func (g *Grants) Sees(context string) bool {
	anyContext := context == registry.Everywhere.Context()
	return slices.ContainsFunc((*g)[registry.Read], func(granted registry.Subject) bool {
		return anyContext || granted == registry.Everywhere || granted.Context() == context
	})
}

// Record is the text of an Avro record whose fields are given as "name type". A
// third word is the field's default in JSON.
func Record(name string, fields ...string) string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		words := strings.Fields(field)
		text := fmt.Sprintf(`"name":%q,"type":%q`, words[0], words[1])
		if len(words) > 2 {
			text += `,"default":` + words[2]
		}
		texts[i] = "{" + text + "}"
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(texts, ","))
}
