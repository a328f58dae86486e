package upstream_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/server"
)

// pair is a line of the recorded pairs.
type pair struct {
	Name       string     `json:"name"`
	Type       string     `json:"type"`
	Old        string     `json:"old"`
	New        string     `json:"new"`
	OldImports []imported `json:"oldImports"`
	NewImports []imported `json:"newImports"`
}

type imported struct {
	Name   string `json:"name"`
	Schema string `json:"schema"`
}

// settings is all beside the two texts that a verdict depends on.
type settings struct {
	config model.Config
	policy model.Policy
	// metadata is the old version's, which the new one inherits.
	metadata *model.Metadata
}

func property(name, value string) *model.Metadata {
	return &model.Metadata{Properties: model.Properties{name: value}}
}

// schemaWarnings leaves out the warnings about clients and topics, which only the store can know of.
func schemaWarnings() []string {
	return slices.DeleteFunc(slices.Clone(policy.Warnings()), readers.NeedsObservations)
}

var variants = []settings{
	{config: model.Config{Level: compat.Backward}},
	{config: model.Config{Level: compat.FullTransitive, Options: model.Options{Policy: new("LENIENT")}}},
	{config: model.Config{Level: compat.Forward, Options: model.Options{Normalize: new(true)}}},
	{config: model.Config{Level: compat.None, Options: model.Options{ValidateFields: new(true)}},
		metadata: property("confluent:reserved", "a,b,f,id,name,x")},
	{config: model.Config{Level: compat.Full, Options: model.Options{Group: new("major"), OverrideMetadata: property("major", "2")}},
		metadata: property("major", "1")},
	{config: model.Config{Level: compat.None}, policy: model.Policy{Refuse: schemaWarnings()}},
	{config: model.Config{Level: compat.Backward}, policy: model.Policy{Tables: []string{"iceberg-v2"}}},
	{config: model.Config{Level: compat.None, Options: model.Options{Policy: new("LENIENT")}},
		policy: model.Policy{Floor: &model.Floor{Level: compat.Full, Refuse: schemaWarnings(), Tables: []string{"delta"}}}},
}

// TestTheThreeSourcesAgree judges recorded pairs in the store, over HTTP and
// from files, under settings that change from one pair to the next.
func TestTheThreeSourcesAgree(t *testing.T) {
	for _, format := range []string{"avro", "json", "protobuf"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			recorded, err := os.ReadFile("../../../../conformance/testdata/formats/" + format + "-pairs.jsonl")
			if err != nil {
				t.Fatal(err)
			}
			direct, withoutVerdicts := twoWaysIn(t)
			accepted, refused := 0, 0
			for i, line := range slices.Collect(bytes.Lines(recorded)) {
				if i%stride != 0 {
					continue
				}
				var p pair
				if err := api.Unmarshal(line, &p); err != nil {
					t.Fatal(err)
				}
				s := variants[i%len(variants)]
				proposal := p.store(t, direct, s)
				inStore, storeErr := upstream.New(direct).Check(t.Context(), proposal)
				overHTTP, httpErr := upstream.New(withoutVerdicts).Check(t.Context(), proposal)
				if gist(inStore, storeErr) != gist(overHTTP, httpErr) {
					t.Errorf("%s: the store says\n%s\nand HTTP\n%s", p.Name, gist(inStore, storeErr), gist(overHTTP, httpErr))
				}
				if inStore.Existing != 0 { // Files know of no registered version.
					continue
				}
				if fromFiles := gist(p.judge(t, s)); gist(inStore, storeErr) != fromFiles {
					t.Errorf("%s: the store says\n%s\nand files\n%s", p.Name, gist(inStore, storeErr), fromFiles)
				}
				if inStore.Compatible {
					accepted++
				} else if storeErr == nil {
					refused++
				}
			}
			if accepted < 50/stride || refused < 50/stride {
				t.Errorf("only %d pairs were accepted and %d refused", accepted, refused)
			}
		})
	}
}

// TestTheThreeSourcesSeeThePast reuses a number of version 1 at a level that covers only version 2.
func TestTheThreeSourcesSeeThePast(t *testing.T) {
	message := func(field string) string { return `syntax = "proto3"; message M { ` + field + ` }` }
	p := pair{Name: "s", Type: "PROTOBUF", Old: message("string email = 1;"), New: message("string nick = 1;")}
	direct, withoutVerdicts := twoWaysIn(t)
	proposal := p.store(t, direct, variants[0])
	second := model.Content{Type: p.Type, Text: message("")}
	if _, err := client.Send[struct{}](t.Context(), direct, http.MethodPost, "/subjects/s/versions", second); err != nil {
		t.Fatal(err)
	}
	var parsed []check.Proposal
	for _, text := range []string{p.Old, second.Text, p.New} {
		one, err := check.Propose(t.Context(), p.format(t), model.Content{Text: text}, nil, check.Parsing{})
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, one)
	}
	history := files.History{Old: []files.Old{{Schema: parsed[0].Schema}, {Schema: parsed[1].Schema}}}
	verdict, err := check.Judge(t.Context(), history, parsed[2], 0)
	if err != nil {
		t.Fatal(err)
	}
	fromFiles := gist(verdict.Report(t.Context(), check.Options{}), nil)
	if !strings.Contains(fromFiles, "field-number-reused") {
		t.Errorf("files say %s", fromFiles)
	}
	for _, c := range []*client.Client{direct, withoutVerdicts} {
		if got := gist(upstream.New(c).Check(t.Context(), proposal)); got != fromFiles {
			t.Errorf("a registry says\n%s\nand files\n%s", got, fromFiles)
		}
	}
}

// twoWaysIn serves one registry as it is, and without the routes that give a verdict.
func twoWaysIn(t *testing.T) (direct, withoutVerdicts *client.Client) {
	ours, err := server.New(server.Config{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ours.Close() })
	connect := func(handler http.HandlerFunc) *client.Client {
		web := httptest.NewServer(handler)
		t.Cleanup(web.Close)
		c, err := client.New(client.Options{URL: web.URL})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	return connect(ours.ServeHTTP), connect(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/check") || strings.HasPrefix(r.URL.Path, "/compatibility/") {
			http.NotFound(w, r)
			return
		}
		ours.ServeHTTP(w, r)
	})
}

// store registers the old side of a pair, and gives the new side as a proposal.
func (p pair) store(t *testing.T, c *client.Client, s settings) upstream.Proposal {
	send := func(method, path string, body any) {
		if _, err := client.Send[struct{}](t.Context(), c, method, path, body); err != nil {
			t.Fatalf("%s: %s: %v", p.Name, path, err)
		}
	}
	register := func(side string, imports []imported) (references []model.Reference) {
		for i, imp := range imports {
			subject := fmt.Sprint(p.Name, side, i)
			send(http.MethodPost, client.Path("subjects", subject, "versions"), model.Content{Type: p.Type, Text: imp.Schema, References: references})
			references = append(references, model.Reference{Name: imp.Name, Subject: subject, Version: 1})
		}
		return references
	}
	old := model.Content{Type: p.Type, Text: p.Old, References: register("-old", p.OldImports), Metadata: s.metadata}
	send(http.MethodPost, client.Path("subjects", p.Name, "versions"), old)
	send(http.MethodPut, client.Path("config", p.Name), api.UpdatedConfig(s.config))
	if len(s.policy.Refuse)+len(s.policy.Tables) > 0 || s.policy.Floor != nil {
		send(http.MethodPut, client.Path("ext", "v1", "policies", p.Name), s.policy)
	}
	file := &files.File{Path: "new", Format: p.format(t), Text: p.New}
	return upstream.Proposal{Subject: p.Name, File: file, References: register("-new", p.NewImports)}
}

func (p pair) format(t *testing.T) compat.Format {
	format, err := files.FormatNamed(p.Type)
	if err != nil {
		t.Fatal(err)
	}
	return format
}

// judge checks a pair without a registry.
func (p pair) judge(t *testing.T, s settings) (check.Report, error) {
	importsOf := func(all []imported) (imports []compat.Import) {
		for _, imp := range all {
			imports = append(imports, compat.Import{Name: imp.Name, Text: imp.Schema})
		}
		return imports
	}
	old, err := check.Propose(t.Context(), p.format(t), model.Content{Text: p.Old}, importsOf(p.OldImports), check.Parsing{})
	if err != nil {
		t.Fatal(err)
	}
	// A registry compares with the text that it stored.
	old, err = check.Propose(t.Context(), p.format(t), old.Content, importsOf(p.OldImports), check.Parsing{})
	if err != nil {
		t.Fatal(err)
	}
	content := model.Content{Text: p.New}.Inherit(&model.Content{Metadata: s.metadata}, s.config)
	proposal, err := check.Propose(t.Context(), p.format(t), content, importsOf(p.NewImports), check.ParsingFor(s.config, false))
	if err != nil {
		return check.Report{}, err
	}
	history := files.History{Settings: s.config, Policy: s.policy, Old: []files.Old{{Schema: old.Schema, Metadata: s.metadata}}}
	verdict, err := check.Judge(t.Context(), history, proposal, 0)
	if err != nil {
		return check.Report{}, err
	}
	return verdict.Report(t.Context(), check.Options{}), nil
}

// gist is what a report says, without its notes on how it was made.
func gist(report check.Report, err error) string {
	if err != nil {
		return "no verdict"
	}
	report.Notes = nil
	return floorName.ReplaceAllString(model.Encode(report), "The policy's floor")
}

// floorName matches how a registry names a floor. Files have no scope to name.
var floorName = regexp.MustCompile(`The floor of the policy for \\".*?\\"`)
