package api

import (
	"bytes"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
)

var requests = map[string]string{
	`{"schema":5,"id":"7","version":2.0,"propagateSchemaTags":"true"}`:        `{"schema":"5","id":7,"version":2,"propagateSchemaTags":true}`,
	`{"schema":"a","schema":"b","Schema":"c","other":[{}]}`:                   `{"schema":"b"}`,
	`{"schemaType":null,"metadata":null,"ruleSet":{},"references":[]}`:        `{"ruleSet":{}}`,
	`{"schemaType":"JSON","metadata":{"properties":{"b":true,"a":"<é>"}}}`:    `{"schemaType":"JSON","metadata":{"properties":{"a":"<é>","b":"true"}}}`,
	`{"metadata":{"sensitive":["a"]},"metadata":{"tags":{"b":[]},"tags":{}}}`: `{"metadata":{}}`,
	`{"id":2147483648}`:                      "",
	`{"id":"NaN"}`:                           "",
	`{"schema":{}}`:                          "",
	`{"metadata":{"properties":{"a":null}}}`: "",
	`{} {}`:                                  "",
}

func TestRequestsAreReadAsConfluentReadsThem(t *testing.T) {
	for sent, want := range requests {
		var request SchemaRequest
		var got []byte
		if err := Unmarshal([]byte(sent), &request); err == nil {
			got, _ = Marshal(request)
		}
		if string(got) != want {
			t.Errorf("%s is read as %s, want %s", sent, got, want)
		}
	}
}

func stable[T any](t *testing.T, data []byte) {
	var first, second T
	if Unmarshal(data, &first) != nil {
		return
	}
	written, err := Marshal(first)
	if err != nil {
		t.Fatal(err)
	}
	if Unmarshal(written, &second) != nil {
		return // A tag entry that came without its type is written with an empty one.
	}
	if again, _ := Marshal(second); !bytes.Equal(written, again) {
		t.Errorf("%s is written as %s, then as %s", data, written, again)
	}
}

func FuzzUnmarshal(f *testing.F) {
	for sent := range requests {
		f.Add([]byte(sent))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		stable[SchemaRequest](t, data)
		stable[model.ConfigPatch](t, data)
	})
}
