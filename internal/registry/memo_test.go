package registry_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	rt "github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
)

// watchedFormat is a real format that reports each parse and comparison.
type watchedFormat struct {
	compat.Format
	report func(work string)
}

func (f watchedFormat) Parse(ctx context.Context, src compat.Source) (compat.Schema, error) {
	f.report("parse " + src.Text)
	schema, err := f.Format.Parse(ctx, src)
	return watchedSchema{Schema: schema, report: f.report}, err
}

type watchedSchema struct {
	compat.Schema
	report func(work string)
}

func (s watchedSchema) Compare(c compat.Comparison) ([]compat.Finding, error) {
	c.Old = c.Old.(watchedSchema).Schema
	s.report("compare with " + c.Old.Text())
	return s.Schema.Compare(c)
}

// overtaken runs a step as a write whose rehearsal does not see the rival's
// write, and whose turn in the writer comes after it.
func overtaken(t *testing.T, r *registry.Registry, rival, step rt.Step) error {
	rivalInWriter := make(chan struct{})
	rehearsed := make(chan struct{})
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		enter := sync.OnceFunc(func() { close(rivalInWriter) })
		defer enter()
		_, err := rt.Try(t.Context(), r, func(tx *registry.Tx) (any, error) {
			answer, err := rival(tx)
			if tx.Records.InWriter() {
				enter()
				<-rehearsed
			}
			return answer, err
		})
		if err != nil {
			t.Errorf("the rival's write: %v", err)
		}
	})
	<-rivalInWriter
	release := sync.OnceFunc(func() { close(rehearsed) })
	_, err := rt.Try(t.Context(), r, func(tx *registry.Tx) (any, error) {
		defer release()
		return step(tx)
	})
	return err
}

func TestExpensiveWorkIsDoneOnceAndNeverInTheWriter(t *testing.T) {
	for _, c := range []struct {
		name  string
		rival rt.Step
		want  []string
	}{
		{
			name:  "when another subject changes meanwhile",
			rival: rt.Register("money", money),
			want:  []string{"parse " + third, "parse " + first, "compare with " + first},
		},
		{
			name:  "when its own subject changes meanwhile",
			rival: rt.Register("orders", second),
			want: []string{
				"parse " + third, "parse " + first, "compare with " + first,
				"parse " + second, "compare with " + second,
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var work []string
			var watching, inWriter bool
			report := func(task string) {
				if inWriter {
					task += " in the writer"
				}
				if watching {
					work = append(work, task)
				}
			}
			var watched []compat.Format
			for _, format := range formats.All() {
				watched = append(watched, watchedFormat{Format: format, report: report})
			}
			r := rt.New(t, registry.Config{Formats: watched})
			rt.Do(t, r, orders...)

			err := overtaken(t, r, c.rival, func(tx *registry.Tx) (any, error) {
				watching, inWriter = true, tx.Records.InWriter()
				defer func() { watching = false }()
				return rt.Register("orders", third)(tx)
			})
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(work, c.want) {
				t.Errorf("the write did\n%s\nwant\n%s", strings.Join(work, "\n"), strings.Join(c.want, "\n"))
			}
		})
	}
}

func TestAVerdictIsNotReusedOnceTheLevelHasChanged(t *testing.T) {
	r := rt.New(t, registry.Config{})
	rt.Do(t, r, after(orders, rt.SetLevel("orders", "FORWARD"))...)
	withoutDefault := rt.Record("Order", "id int", "size int")
	err := overtaken(t, r, rt.SetLevel("orders", "FULL"), rt.Register("orders", withoutDefault))
	if !errors.Is(err, errcode.Incompatible) {
		t.Errorf("got %v, want a refusal by the new level", err)
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	r := rt.New(t, registry.Config{})
	edits, err := r.DryRun(t.Context(), func(tx *registry.Tx) error {
		_, err := rt.Register("orders", first)(tx)
		return err
	})
	if err != nil || len(edits) == 0 {
		t.Fatalf("got %d edits and %v, want the edits of a registration", len(edits), err)
	}
	if got := rt.Do(t, r, rt.Register("money", money)); got != "money v1 id1" {
		t.Errorf("got %v, want the id that the dry run took", got)
	}
}
