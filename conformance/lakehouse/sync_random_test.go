//go:build lakehouse

package lakehouse

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// syncRandomHistories syncs with subjects that no policy guards, and skips some versions. A catalog takes
// any schema, so Iceberg's library is asked afterwards whether each step was one that it would have made.
func (s *session) syncRandomHistories(t *testing.T) {
	const subjects, versions = 10, 6
	registry := harness.Start(t)
	registry.Call(t, http.MethodPut, "/config", map[string]string{"compatibility": "NONE"}, nil)
	g := generator{random: rand.New(rand.NewPCG(3, 4)), types: len(primitives)}
	var seen []string
	for i := range subjects {
		name := fmt.Sprint("random", i)
		format := []string{"iceberg-v2", "iceberg-v3"}[i%2]
		table := live{registry: registry, subject: name, flags: []string{"--catalog", s.catalog, "--name", "db." + name, "--table", format}}
		synced := g.newStruct(0)
		for version := range versions {
			next := synced.clone()
			for range min(version, 2) {
				g.change(next)
				offer(t, registry, name, fmt.Sprintf(`{"doc":"%d",%s`, g.nextID(), next.avro()[1:]))
			}
			offer(t, registry, name, fmt.Sprintf(`{"doc":"%d",%s`, g.nextID(), next.avro()[1:]))
			summary := table.compare(t, "--sync", "--drop").summary()
			seen = append(seen, strings.Fields(summary)...)
			switch {
			case strings.Contains(summary, "blocked") && strings.Contains(summary, "mended"):
				t.Errorf("%s was changed although it is blocked: %s", name, summary)
			case strings.Contains(summary, "blocked"):
				// The subject goes on from the version that the table has.
			case strings.Contains(summary, "mendable") || strings.Contains(summary, "kept"):
				t.Errorf("%s is left with %s", name, summary)
			default:
				synced = next
			}
		}
		if o := s.run(t, "ILLEGAL STEPS OF rest.db."+name); o.Error != "" || len(o.Rows) > 0 {
			t.Errorf("%s: %s %s", name, o.Error, o.Rows)
		}
	}
	for _, want := range []string{"mended:missing", "mended:extra", "mended:name", "mended:type", "mended:nullability", "blocked:type"} {
		if !slices.ContainsFunc(seen, func(word string) bool { return strings.HasPrefix(word, want) }) {
			t.Errorf("no history has %s", want)
		}
	}
}
