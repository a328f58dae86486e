package check_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// story is a subject's texts, oldest first, of which the last is proposed. It is a [check.Source].
type story struct {
	format compat.Format
	texts  []string
	// metadata holds that of the first texts.
	metadata []*model.Metadata
	config   model.Config
	refuse   []string
	// plain makes it a registration, which gets no report.
	plain bool
	// deleted says that the subject has soft-deleted versions too.
	deleted bool

	t      *testing.T
	parses int
}

func (s *story) Config() model.Config { return s.config }
func (s *story) HasDeleted() bool     { return s.deleted }
func (s *story) Reported() bool       { return !s.plain }

func (s *story) Demand(v *check.Verdict) error {
	v.Terms.Refuse = s.refuse
	return nil
}

func (s *story) Versions() iter.Seq2[check.Earlier, error] {
	return func(yield func(check.Earlier, error) bool) {
		for number := len(s.texts) - 1; number > 0 && yield(chapter{s, number}, nil); number-- {
		}
	}
}

type chapter struct {
	story  *story
	number int
}

func (c chapter) Number() int32 { return int32(c.number) }

func (c chapter) Metadata() (*model.Metadata, error) {
	if c.number > len(c.story.metadata) {
		return nil, nil
	}
	return c.story.metadata[c.number-1], nil
}

func (c chapter) Parse() (compat.Schema, error) {
	c.story.parses++
	return c.story.format.Parse(c.story.t.Context(), compat.Source{Text: c.story.texts[c.number-1], Lenient: true})
}

func (s *story) judge(t *testing.T) *check.Verdict {
	t.Helper()
	s.t = t
	metadata, _ := chapter{s, len(s.texts)}.Metadata()
	content := model.Content{Text: s.texts[len(s.texts)-1], Metadata: metadata}
	proposal, err := check.Propose(t.Context(), s.format, content, nil, check.ParsingFor(s.config, false))
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := check.Judge(t.Context(), s, proposal, 0)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func (s *story) report(t *testing.T) check.Report {
	t.Helper()
	return s.judge(t).Report(t.Context(), check.Options{})
}

func (s *story) at(level compat.Level) *story {
	s.config.Level = level
	return s
}

func (s *story) with(metadata ...*model.Metadata) *story {
	s.metadata = metadata
	return s
}

func (s *story) refusing(ids ...string) *story {
	s.refuse = ids
	return s
}

func (s *story) inGroups(majors ...string) *story {
	s.config.Group = new("major")
	for _, major := range majors {
		s.metadata = append(s.metadata, &model.Metadata{Properties: model.Properties{"major": major}})
	}
	return s
}

func storyOf(format compat.Format, template string, bodies []string) *story {
	s := &story{format: format}
	for _, body := range bodies {
		s.texts = append(s.texts, fmt.Sprintf(template, body))
	}
	return s
}

func messages(bodies ...string) *story {
	return storyOf(protobuf.Format, `syntax = "proto3"; package p; message M { %s }`, bodies)
}

func records(fields ...string) *story {
	return storyOf(avro.Format, `{"type":"record","name":"R","namespace":"n","fields":[%s]}`, fields)
}

func objects(properties ...string) *story {
	return storyOf(jsonschema.Format, `{"type":"object","additionalProperties":false,"properties":{%s}}`, properties)
}

// nullable is an optional Avro field, with further keys.
func nullable(name, typ string, more ...string) string {
	return fmt.Sprintf(`{"name":%q,"type":["null",%s],"default":null%s}`, name, typ, strings.Join(more, ""))
}

func tagging(path string, tags ...string) *model.Metadata {
	return &model.Metadata{Tags: map[string][]string{path: tags}}
}

type warningCases map[string]struct {
	story *story
	// want lists "id path version" for each warning.
	want string
}

func (cases warningCases) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			report := c.story.report(t)
			var got []string
			for _, w := range report.Warnings {
				got = append(got, fmt.Sprint(w.ID, " ", w.Path, " ", w.Version))
			}
			if strings.Join(got, ", ") != c.want || !report.Compatible || len(report.Notes) > 0 {
				t.Errorf("got %q, want %q in %s", got, c.want, model.Encode(report))
			}
		})
	}
}

func TestWhatComesBackWithAnotherMeaning(t *testing.T) {
	const email, nick = "string email = 2;", "string nick = 2;"
	const millis, micros = `{"type":"long","logicalType":"timestamp-millis"}`, `{"type":"long","logicalType":"timestamp-micros"}`
	enum := func(values string) string { return "enum E { NONE = 0; " + values + " }" }
	inner := func(fields string) string {
		return nullable("in", `{"type":"array","items":{"type":"record","name":"I","fields":[`+fields+`]}}`)
	}
	text, number := nullable("a", `"string"`), nullable("a", `"long"`)
	warningCases{
		"a number":                 {messages(email, "", "", nick), "field-number-reused M.nick 1"},
		"at level NONE":            {messages(email, "", nick).at(compat.None), "field-number-reused M.nick 1"},
		"once at transitive level": {messages(email, "", nick).at(compat.BackwardTransitive), "field-renamed M.nick 1"},
		"once if it was reserved":  {messages(email, "reserved 2;", nick), "field-number-reused M.nick 2"},
		"in an unused message":     {messages("message N {"+email+"}", "message N {}", "message N {"+nick+"}"), "field-number-reused M.N.nick 1"},
		"an enum's number":         {messages(enum("PAID = 1;"), enum(""), enum("LOST = 1;")), "enum-number-reused M.E 1"},
		"an enum value with alias": {messages(enum("PAID = 1;"), enum(""), enum("option allow_alias = true; DONE = 1; PAID = 1;")), ""},
		"a restored field":         {messages(email, "", email), ""},
		"only when it comes back":  {messages(email, "", nick, nick+" bool b = 3;"), ""},
		"nor at transitive level":  {messages(email, "", nick, nick+" bool b = 3;").at(compat.FullTransitive), ""},
		"not from another group":   {messages(email, "", "", nick).inGroups("1", "2", "2", "2"), ""},
		"a Protobuf name":          {messages(email, "", "int64 email = 3;"), "field-name-reused M.email 1"},
		"an Avro name":             {records(text, "", number), "field-name-reused R.a 1"},
		"a unit":                   {records(nullable("a", millis), "", nullable("a", micros)), "field-name-reused R.a 1"},
		"inside a field that left": {records(inner(text), "", inner(number)), "field-name-reused R.in[].a 1"},
		"a wider type":             {records(nullable("a", `"int"`), "", number), ""},
		"a property":               {objects(`"a":{"type":"string"}`, "", `"a":{"type":"integer"}`), "field-name-reused a 1"},
	}.run(t)
}

func TestOnlyAPolicyMakesARegistrationReadThePast(t *testing.T) {
	s := messages("string email = 2;", "", "", "string nick = 2;")
	s.plain = true
	if verdict := s.judge(t); !verdict.Compatible() || s.parses != 1 {
		t.Errorf("a plain registration parsed %d versions, and found %v", s.parses, verdict.Objections)
	}
	for _, level := range []compat.Level{compat.None, compat.Backward, compat.BackwardTransitive} {
		report := s.at(level).refusing("field-number-reused").report(t)
		if len(report.Findings) != 1 || report.Fix == nil || !strings.Contains(report.Fix.Schema, "nick = 3") {
			t.Errorf("%s: %s", level, model.Encode(report))
		}
	}
}

func TestAFixTakesNoNumberFromThePast(t *testing.T) {
	s := messages("string a = 1; string b = 2; string c = 3;", "string a = 1;", "double a = 1;")
	fix := s.report(t).Fix
	if fix == nil || fix.Safety != compat.SafeFix || !strings.Contains(fix.Schema, "double a = 4;") {
		t.Errorf("got %+v", fix)
	}
}

func TestANewNumberIsAGuessUnlessAllVersionsWereSearched(t *testing.T) {
	const ab, a, retyped = "string a = 1; string b = 2;", "string a = 1;", "double a = 1;"
	required := storyOf(protobuf.Format, "message M { optional string a = 1; %s }", []string{"", "", "required bool b = 2;"})
	for name, c := range map[string]struct {
		story          *story
		plain, deleted bool
		want           compat.Safety
	}{
		"a registration after two versions": {story: messages(ab, a, retyped), plain: true, want: compat.GuessFix},
		"a registration after one version":  {story: messages(a, retyped), plain: true, want: compat.SafeFix},
		"a soft-deleted version":            {story: messages(a, retyped), deleted: true, want: compat.GuessFix},
		"a fix that picks no number":        {story: required, plain: true, want: compat.SafeFix},
	} {
		c.story.plain = c.plain
		c.story.deleted = c.deleted
		report := c.story.report(t)
		noted := strings.Contains(strings.Join(report.Notes, " "), "Soft-deleted versions were not searched")
		if report.Fix == nil || report.Fix.Safety != c.want || noted != c.deleted {
			t.Errorf("%s: %s", name, model.Encode(report))
		}
	}
}

func TestALongHistoryGetsANote(t *testing.T) {
	bodies := slices.Concat([]string{"string email = 2;"}, make([]string, 250), []string{"string nick = 2;"})
	report := messages(bodies...).report(t)
	if len(report.Warnings) > 0 || len(report.Notes) != 1 || !strings.Contains(report.Notes[0], "version 1 and those before") {
		t.Error(model.Encode(report))
	}
}

func TestWhatIsLetThrough(t *testing.T) {
	const long, text = `{"name":"a","type":"long"}`, `{"name":"a","type":"string"}`
	cases := warningCases{
		"by NONE":            {records(long, text).at(compat.None), "break-allowed R.a 1"},
		"by a new group":     {records(long, long, text).inGroups("1", "1", "2"), "break-allowed R.a 2"},
		"once for one cause": {messages("string a = 1;", "double b = 1;").at(compat.None), "field-number-reused M.b 1"},
	}
	cases.run(t)
	for name, c := range cases {
		if c.story.report(t).Warnings[0].Example == nil {
			t.Errorf("%s: no example", name)
		}
		if c.story.refusing("break-allowed").judge(t).Compatible() {
			t.Errorf("%s: the policy does not apply", name)
		}
	}
	warningCases{
		"a compatible change": {records(long, "").at(compat.None), ""},
		"later in the group":  {records(long, text, text+","+nullable("b", `"int"`)).inGroups("1", "2", "2"), ""},
	}.run(t)
}

func TestRemovedTags(t *testing.T) {
	const pii = `,"confluent:tags":["PII"]`
	plain, tagged := nullable("ssn", `"string"`), nullable("ssn", `"string"`, pii)
	renamed := nullable("id", `"string"`, `,"aliases":["ssn"]`)
	twice := func(tags string) string {
		return nullable("a", `{"type":"record","name":"P","fields":[]`+tags+`}`) + "," + nullable("b", `"P"`)
	}
	list := func(tags string) string {
		return nullable("a", `{"type":"array","items":{"type":"record","name":"P","fields":[`+nullable("ssn", `"string"`, tags)+`]}}`)
	}
	const meta = `syntax = "proto3"; import "confluent/meta.proto"; message M { string ssn = 1 %s; }`
	const unused = `syntax = "proto3"; import "confluent/meta.proto"; message M { message N { string ssn = 1 %s; } }`
	const conditional = `{"type":"object","if":{"required":["us"]},"then":{"properties":{"ssn":{"type":"string"%s}}}}`
	none := &model.Metadata{}
	warningCases{
		"in Avro":                {records(tagged, plain), "tag-removed R.ssn 1"},
		"in JSON Schema":         {objects(`"ssn":{"type":"string"`+pii+`}`, `"ssn":{"type":"string"}`), "tag-removed ssn 1"},
		"in Protobuf":            {storyOf(protobuf.Format, meta, []string{`[(confluent.field_meta).tags = "PII"]`, ""}), "tag-removed M.ssn 1"},
		"in an unused message":   {storyOf(protobuf.Format, unused, []string{`[(confluent.field_meta).tags = "PII"]`, ""}), "tag-removed M.N.ssn 1"},
		"under a condition":      {storyOf(jsonschema.Format, conditional, []string{pii, ""}), "tag-removed ssn 1"},
		"in a rename":            {records(tagged, renamed), "tag-removed R.id 1"},
		"once for a record":      {records(twice(pii), twice("")), "tag-removed R.a 1"},
		"in a list":              {records(list(pii), list("")), "tag-removed R.a[].ssn 1"},
		"in a new group":         {records(tagged, plain).inGroups("1", "2"), "tag-removed R.ssn 1"},
		"from the metadata":      {records(plain, plain).with(tagging("n.R.ssn", "PII"), none), "tag-removed R.ssn 1"},
		"from a JSON path":       {objects(`"ssn":{}`, `"ssn":{}`).with(tagging("$.ssn", "PII"), none), "tag-removed ssn 1"},
		"from an unknown path":   {records(plain, plain).with(tagging("other", "PII"), none), "tag-removed other 1"},
		"by a path left behind":  {records(plain, renamed).with(tagging("**.ssn", "PII")), "tag-removed R.id 1"},
		"not with its field":     {records(tagged, "").with(tagging("**.ssn", "PII"), none), ""},
		"not if it moves":        {records(tagged, plain).with(none, tagging("n.*.s?n", "PII")), ""},
		"not if it is inherited": {records(plain, plain).with(tagging("**.ssn", "PII")), ""},
	}.run(t)
}

func TestAFaultIsReportedByTheVersionThatBringsIt(t *testing.T) {
	late := func(from, to int) string {
		var fields []string
		for i := from; i < to; i++ {
			fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":["int","null"],"default":null}`, i))
		}
		return strings.Join(fields, ",")
	}
	ignored := func(n int) string {
		return strings.ReplaceAll(late(0, n), `["int","null"],"default":null`, `"int","default":0,"logicalType":"date"`)
	}
	const lookahead, twice = `{"pattern":"^(?!x)"}`, `{"required":["x","x"]}`
	const clash = "enum A { X = 0; }\nenum B { X = 0; }"
	warningCases{
		"not again":            {records(late(0, 5), nullable("a", `"int"`)+","+late(0, 5)), ""},
		"past the folding":     {records(late(0, 5), late(0, 6)), "union-default-not-first R.f5 0"},
		"past the cap":         {records(ignored(40), ignored(41)), "logical-type-on-field R.f40 0"},
		"a pattern used again": {objects(`"b":`+lookahead, `"b":`+lookahead+`,"c":`+lookahead), "pattern-not-portable #/properties/c/pattern 0"},
		"in a later branch":    {objects(`"a":{"anyOf":[`+twice+`]}`, `"a":{"anyOf":[{"type":"null"},`+twice+`]}`), ""},
		"on a later line":      {messages(clash, "\n\nbool b = 1;\n"+clash), ""},
		"one more in Protobuf": {messages(clash, clash+" enum C { X = 0; }"), "library-rejects M.C 0"},
	}.run(t)
	if records(late(0, 1), late(0, 1)).refusing("union-default-not-first").judge(t).Compatible() {
		t.Error("a policy lets an inherited fault through")
	}
}
