package migrate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
)

// sequenced gives a line's key the offset that Redpanda's writer expected.
func sequenced(seq int, line string) string {
	return strings.Replace(line, "{", fmt.Sprintf(`{"seq":%d,"node":0,`, seq), 1)
}

// redpandaRace has offsets from 0. In it q loses the race for offset 1, and so the id 42.
var redpandaRace = []string{
	sequenced(0, schemaLine("p", 1, 41, `"string"`)),
	sequenced(1, `{"keytype":"CONFIG","subject":"p"}	{"compatibilityLevel":"FULL"}`),
	sequenced(1, schemaLine("q", 1, 42, `"int"`)),
	sequenced(3, schemaLine("r", 1, 42, `"long"`)),
	sequenced(4, schemaLine("q", 1, 43, `"int"`)),
}

// withOffsets prints lines as the console consumer does, counting from first.
func withOffsets(first int, lines ...string) (printed []string) {
	for i, line := range lines {
		printed = append(printed, fmt.Sprintf("Offset:%d\t%s", first+i, line))
	}
	return printed
}

func TestRedpandasRaces(t *testing.T) {
	t.Parallel()
	for name, lines := range map[string][]string{
		"counted offsets":      redpandaRace,
		"printed offsets":      withOffsets(0, redpandaRace...),
		"the winner compacted": slices.Delete(withOffsets(0, redpandaRace...), 1, 2),
	} {
		t.Run(name, func(t *testing.T) {
			to := start(t)
			mentions(t, succeed(t, dump(t, lines...), to.via()).Notes, "as Redpanda skips it")
			to.expect("GET /schemas/ids/42/versions", `[{"subject":"r","version":1}]`)
			to.expect("GET /subjects/q/versions/1", `"id":43`)
		})
	}

	_, err := migrate.FromDump([]byte(strings.Join(redpandaRace[1:], "\n")), nil)
	mentions(t, err, "only offsets tell which")
	mentions(t, succeed(t, dump(t, redpandaRace[3:]...), start(t).via()).Notes, "the dump has no offsets")
	copied := withOffsets(0, redpandaRace[0], redpandaRace[3])
	mentions(t, run(t, dump(t, copied...), start(t).via()).Losses, `version 1 of subject "r" (line 2)`)
}

func TestRedpandasDeletes(t *testing.T) {
	t.Parallel()
	to := start(t)
	succeed(t, dump(t,
		sequenced(0, schemaLine("s", 1, 1, `"int"`)),
		sequenced(1, schemaLine("s", 2, 2, `"long"`)),
		sequenced(2, `{"keytype":"DELETE_SUBJECT","subject":"s"}	{"subject":"s"}`),
		sequenced(3, schemaLine("s", 3, 3, `"float"`)),
		sequenced(3, `{"keytype":"DELETE_SUBJECT","subject":"s"}	{"subject":"s"}`),
		sequenced(0, schemaKey("s", 1)+"\tnull"),
	), to.via())
	to.expect("GET /subjects/s/versions?deletedAsNegative=true", "[-2,3]")
}

func TestASkippedVersionIsALossWhileItIsLive(t *testing.T) {
	t.Parallel()
	clash := []string{schemaLine("owner", 1, 1, `"int"`), schemaLine("thief", 1, 1, `"long"`)}
	for name, test := range map[string]struct {
		later string
		lost  bool
	}{
		"left alone":          {lost: true},
		"another version":     {later: schemaLine("thief", 2, 2, `"long"`), lost: true},
		"written again":       {later: schemaLine("thief", 1, 2, `"long"`)},
		"soft-deleted":        {later: schemaLine("thief", 1, 1, `"long"`, `"deleted":true`)},
		"its subject deleted": {later: `{"keytype":"DELETE_SUBJECT","subject":"thief"}	{"version":1}`},
		"deleted permanently": {later: schemaKey("thief", 1) + "\tnull"},
	} {
		t.Run(name, func(t *testing.T) {
			to := start(t)
			options := migrate.Options{Source: dump(t, append(clash, test.later)...), Target: to.via()}
			planned, err := migrate.DryRun(t.Context(), options)
			must(t, err)
			done := run(t, options.Source, options.Target)
			if planned.OK() == test.lost || done.OK() == test.lost || len(done.Differences) > 0 {
				t.Errorf("planned %+v, and did %+v", planned, done)
			}
			to.expect("GET /schemas/ids/1/versions", `[{"subject":"owner","version":1}]`)
		})
	}
}

func TestARespelledTextIsTheSameSchema(t *testing.T) {
	t.Parallel()
	const respelled = `{"name": "A", "size": 1, "type": "fixed"}`
	to := start(t)
	succeed(t, dump(t,
		schemaLine("a", 1, 1, fixed("A")), schemaLine("b", 1, 1, respelled), schemaLine("a", 1, 1, respelled, `"deleted":true`),
	), to.via())
	to.expect("GET /subjects", `["b"]`)
	to.expect("GET /subjects/b/versions/1/schema", fixed("A"))
}

func TestADumpLacksTheDefaultLevel(t *testing.T) {
	t.Parallel()
	schema := schemaLine("s", 1, 1, `"int"`)
	mentions(t, succeed(t, dump(t, schema), start(t).via()).Notes, "lacks the default level")
	explicit := dump(t, schema, `{"keytype":"CONFIG"}	{"compatibilityLevel":"BACKWARD"}`)
	if notes := succeed(t, explicit, start(t).via()).Notes; len(notes) > 0 {
		t.Errorf("with a global level, got the notes %q", notes)
	}
}
