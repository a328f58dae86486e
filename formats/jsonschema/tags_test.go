package jsonschema_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// TestTagPathsFollowTheTextOrTheGraph tags one entity, marked by "x":1, by its path through the
// text and by the path under which it is then listed.
func TestTagPathsFollowTheTextOrTheGraph(t *testing.T) {
	const (
		properties = `"properties":{"a":{"x":1}}`
		draft2020  = `"$schema":"https://json-schema.org/draft/2020-12/schema",`
	)
	for name, c := range map[string]struct {
		schema, written, listed string
		record                  bool
	}{
		"a nullable record": {
			schema: `{"type":["null","object"],"x":1}`, record: true,
			written: "object", listed: "anyof.1.object",
		},
		"a nullable object in another": {
			schema:  `{"properties":{"p":{"type":["object","null"],` + properties + `}}}`,
			written: "object.p.object.a", listed: "object.p.anyof.1.object.a",
		},
		"a nullable object in 2020-12": {
			schema:  `{` + draft2020 + `"type":["object","null"],` + properties + `}`,
			written: "object.a", listed: "anyof.1.object.a",
		},
		"a nullable definition": {
			schema:  `{"type":"object","$defs":{"D":{"type":["object","null"],` + properties + `}}}`,
			written: "object.$defs.D.object.a", listed: "object.$defs.D.anyof.1.object.a",
		},
		"a nullable tuple": {
			schema:  `{"type":["array","null"],"items":[{},{` + properties + `}]}`,
			written: "array.1.object.a", listed: "anyof.0.array.1.object.a",
		},
		"an object with a condition": {
			schema:  `{` + properties + `,"if":{},"then":{}}`,
			written: "object.a", listed: "allof.1.object.a",
		},
		"a sorted branch beside a type": {
			schema:  `{"type":"object","oneOf":[{` + properties + `},{"type":"null"}]}`,
			written: "oneof.1.object.a", listed: "allof.0.oneof.1.object.a",
		},
		"a not beside a type": {
			schema:  `{"type":"object","not":{` + properties + `}}`,
			written: "not.object.a", listed: "allof.0.not.object.a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := strings.Replace(c.schema, `"x":1`, `"x":1,"confluent:tags":["PII"]`, 1)
			for _, path := range []string{c.written, c.listed} {
				edit := []compat.Tagged{{Path: path, Record: c.record, Tags: []string{"PII"}}}
				edited, err := parse(t, c.schema).(compat.Tagger).EditTags(edit, nil)
				if err != nil || parse(t, edited).Text() != want {
					t.Errorf("%s gives %s, %v", path, edited, err)
				}
			}
			tags, err := parse(t, want).(compat.Tagger).Tags()
			if err != nil || len(tags) != 1 || tags[0].Path != c.listed {
				t.Errorf("the tags are listed as %v, %v", tags, err)
			}
		})
	}
}
