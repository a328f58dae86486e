package cel

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// order is one schema in each format. The old version has a coupon in place of the note.
var order = map[compat.Format]string{
	avro.Format: `{"type":"record","name":"Order","namespace":"shop","fields":[{"name":"note","type":"string"},
		{"name":"total_due","type":"double"},{"name":"next","type":["null","Order"]},{"name":"labels","type":{"type":"map","values":"string"}},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
		{"name":"items","type":{"type":"array","items":{"type":"record","name":"Item","fields":[{"name":"sku","type":"string"}]}}}]}`,
	protobuf.Format: `syntax = "proto3"; package shop; import "google/protobuf/timestamp.proto";
		message Order { string note = 1; double total_due = 2; Order next = 3; map<string, string> labels = 4;
		google.protobuf.Timestamp at = 5; repeated Item items = 6; message Item { string sku = 1; } } enum State { NEW = 0; }`,
	jsonschema.Format: `{"type":"object","properties":{"note":{"type":"string"},"total_due":{"type":"number"},"next":{"$ref":"#"},
		"labels":{"type":"object","additionalProperties":{"type":"string"}},"at":{"type":"string","format":"date-time"},
		"items":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"}}}}}}`,
}

func warnings(t testing.TB, format compat.Format, rules *model.RuleSet) []compat.Warning {
	t.Helper()
	parse := func(text string) compat.Schema {
		schema, err := format.Parse(t.Context(), compat.Source{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		return schema
	}
	old := compat.Version{Number: 1, Schema: parse(strings.Replace(order[format], "note", "coupon", 1))}
	return Warnings(t.Context(), rules, parse(order[format]), compat.History{Versions: []compat.Version{old}})
}

func domain(kind, expr string) *model.RuleSet {
	return &model.RuleSet{DomainRules: []model.Rule{{Name: "r", Type: kind, Expr: expr}}}
}

func ids(found []compat.Warning) string {
	var all []string
	for _, w := range found {
		all = append(all, w.ID)
	}
	return strings.Join(all, " ")
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ kind, expr, want string }{
		{"CEL", `message.total_due > 0 && size(message.note) < 9 ? !false : -1 in [1 % 2, 2 * 3 / 4 - 5 + 6] || 1 != 2`, ""},
		{"CEL", `message.note.isEmail() || message.note.isUuid() || message.note.lowerAscii().matches('a+') || '%s'.format([1]) == strings.quote('')`, ""},
		{"CEL", `message.items.all(i, i.sku != '') && message.items[0].sku == message['note'] && message.items.map(i, i.sku).exists_one(s, s == '')`, ""},
		{"CEL", `has(message.next) && message.next.next.total_due >= 1.0 && message.labels.anything == message.labels['x']`, ""},
		{"CEL", `message.at.seconds > 0 && message.at < timestamp('2030-01-01T00:00:00Z') + duration('1h') && message.at.getFullYear() > 1`, ""},
		{"CEL", `type(message.note) == string && int(message.total_due) == 1 && dyn(message).whatever && type(1) != google.protobuf.Timestamp`, ""},
		{"CEL", `message.TotalDue > 0.0`, ""},
		{"CEL", `message.items.filter(i, true).all(i, i.sku != '') && message.items.map(i, true, message)[0].note == ''`, ""},
		{"CEL", `message.items.filter(i, true)[0].skuu == ''`, "rule-unknown-field"},
		{"CEL", `message.total_due > 0.0 ; {'a': message.note}`, ""},
		{"CEL", ` ; true`, ""},
		{"CEL", `decimals.gt(decimal(message.total_due), decimal('0')) && timestamp.of(message.at) < now`, ""},
		{"CEL_FIELD", `variants.type(variant(value)) == 'object' && now > timestamp(0)`, ""},
		{"CEL", `decimals.gt(decimal(message.total), decimal('0'))`, unknownField.ID},
		{"CEL", `message.note.of(1)`, unknownName.ID},
		{"CEL_FIELD", `name == 'note' && typeName == 'STRING' && 'PII' in tags && fullName != '' ; value + message.sku`, ""},
		{"CEL_FIELD", `name == 'elsewhere' ; value.anything`, ""},
		{"CEL_FIELD", `tags.exists(name, name == 'coupon') ; value`, ""},
		{"JSONATA", `$merge([$, {"a": 1}])`, ""},

		{"CEL", `message.total_due >`, badSyntax.ID},
		{"CEL", ``, badSyntax.ID},
		{"CEL", `message.note == ';'`, badSyntax.ID + " " + badSyntax.ID},
		{"CEL_FIELD", `name = 'note' ; value`, badSyntax.ID},
		{"CEL", strings.Repeat("(", 40_000) + "1" + strings.Repeat(")", 40_000) + "+", badSyntax.ID},
		{"CEL", strings.Repeat("[", 40_000), badSyntax.ID},
		{"CEL", `value > 0`, unknownName.ID},
		{"CEL", `mesage.note.size() > 0`, unknownName.ID},
		{"CEL", `message.note.isEmial()`, unknownName.ID},
		{"CEL", `message.items.all(i, true) && i.sku == ''`, unknownName.ID},
		{"CEL", `message.totl > 0 || message.totl < 0`, unknownField.ID},
		{"CEL", `message['totl'] > 0`, unknownField.ID},
		{"CEL", `message.items.exists(i, i.skew == '')`, unknownField.ID},
		{"CEL", `message.next.items[0].note == ''`, unknownField.ID},
		{"CEL", `message.note.length > 0`, unknownField.ID},
		{"CEL", `message.sku == ''`, unknownField.ID},
		{"CEL_FIELD", `message.totl > 0 ; value`, unknownField.ID},
		{"CEL", `message.next.coupon != ''`, removedField.ID},
		{"CEL_FIELD", `name == 'coupon' ; value != ''`, removedField.ID},
		{"CEL_FIELD", `fullName in ['shop.Order.coupon'] ; value != ''`, removedField.ID},
		{"CEL", strings.Repeat(" ", maxBytes) + "true", unchecked.ID},
	} {
		for format := range order {
			if found := warnings(t, format, domain(c.kind, c.expr)); ids(found) != c.want {
				t.Errorf("%s %.200s: got %.300v, want %q", format.Name(), c.expr, found, c.want)
			}
		}
	}
}

func TestWhatOneFormatAllows(t *testing.T) {
	const guarded = `!has(message.extra) || message.extra > 0`
	for _, c := range []struct {
		format     compat.Format
		expr, want string
	}{
		{jsonschema.Format, guarded, ""},
		{jsonschema.Format, `'extra' in message ; message.extra > 0`, ""},
		{avro.Format, guarded, unknownField.ID},
		{avro.Format, `message.next['shop.Order'].note == ''`, ""},
		{protobuf.Format, `shop.State.NEW == 0 ; shop.Order{note: message.note}`, ""},
	} {
		if found := warnings(t, c.format, domain("CEL", c.expr)); ids(found) != c.want {
			t.Errorf("%s %s: got %v, want %q", c.format.Name(), c.expr, found, c.want)
		}
	}
}

func TestFieldsInBranchesAreKnown(t *testing.T) {
	schema, err := jsonschema.Format.Parse(t.Context(), compat.Source{Text: `{"properties":{"id":{}},"additionalProperties":false,
		"oneOf":[{"properties":{"card":{"properties":{"number":{}}}}},{"required":["id"]}],
		"if":{},"then":{"properties":{"iban":{}}},"not":{"properties":{"pin":{}}}}`})
	if err != nil {
		t.Fatal(err)
	}
	for expr, want := range map[string]string{
		`message.card.number == message.iban`: "",
		`message.card.numbr == ''`:            "rule-unknown-field",
		`message.pin == ''`:                   "rule-unknown-field",
	} {
		if got := ids(Warnings(t.Context(), domain("CEL", expr), schema, compat.History{})); got != want {
			t.Errorf("%s gives %q, want %q", expr, got, want)
		}
	}
}

func TestEachListHasItsOwnMessage(t *testing.T) {
	rule := func(name, expr string) []model.Rule { return []model.Rule{{Name: name, Type: "CEL", Expr: expr}} }
	found := warnings(t, avro.Format, &model.RuleSet{
		MigrationRules: append(rule("up", `message.coupon == message.note`), rule("typo", `message.copon == ''`)...),
		DomainRules:    []model.Rule{{Name: "off", Type: "CEL", Expr: "(", Disabled: true}},
		EncodingRules:  rule("bytes", `size(message) > 0`),
	})
	if len(found) != 1 || found[0].Path != "typo" {
		t.Errorf("got %v, want one warning about the rule typo", found)
	}
}

func TestParse(t *testing.T) {
	const rules = `{"domainRules": [{"name": "r", "type": "CEL", "expr": "true"}]}`
	for text, fault := range map[string]string{
		rules: "", `{"ruleSet": ` + rules + `}`: "",
		`{"rules": []}`: `the key "rules" is unknown`, `[]`: "not a rule set", `{"domainRules": [{"name": "r"}]}`: `needs a "type"`,
	} {
		set, err := Parse(text)
		if fault == "" && (err != nil || len(set.DomainRules) != 1) || fault != "" && (err == nil || !strings.Contains(err.Error(), fault)) {
			t.Errorf("%s gives %v and %v, want %q", text, set, err, fault)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add(`name == 'a' ; message.items.filter(i, i.sku in {'a': 1})[0]['']`)
	f.Add("shop.Order{note: .message.`a b`}.x(has(a.b))")
	f.Fuzz(func(t *testing.T, expr string) {
		for _, w := range warnings(t, avro.Format, domain(fieldRule, expr)) {
			if !strings.HasPrefix(w.Message, `The rule "r" `) {
				t.Errorf("%q does not name its rule", w.Message)
			}
		}
	})
}

func BenchmarkLargestRuleSet(b *testing.B) {
	expr := "[" + strings.Repeat("message.items.all(i, i.sku != ''),", 400) + "true]"
	rules := &model.RuleSet{}
	for range maxBytes / len(expr) {
		rules.DomainRules = append(rules.DomainRules, domain("CEL", expr).DomainRules...)
	}
	for b.Loop() {
		if found := warnings(b, avro.Format, rules); len(found) > 0 {
			b.Fatal(found)
		}
	}
}

func TestAFaultyFileHasItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[]":                         "line 1: a value is of the wrong kind",
		"{\n\"domainRules\": {}}":    "line 2: a value is of the wrong kind",
		"{\n\n\"rules\": []}":        `line 3: the key "rules" is unknown`,
		"{\"domainRules\": [\n{},]}": "line 2: invalid character ','",
		"{\"domainRules\": [\n{\"kind\": \"check\"}]}": `line 2: "check" is not one of`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
