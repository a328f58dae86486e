package model_test

import (
	"crypto/md5"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

func withProperties(properties model.Properties) *model.Metadata {
	return &model.Metadata{Properties: properties}
}

func domainRules(rules ...model.Rule) *model.RuleSet { return &model.RuleSet{DomainRules: rules} }

func TestTheGUIDDigestsEachPartInOrder(t *testing.T) {
	rule := model.Rule{
		Name: "name", Doc: "doc", Kind: "CONDITION", Mode: "READ", Type: "CEL", Tags: []string{"tag"},
		Params: model.Properties{"k": "v"}, Expr: "expr", OnSuccess: "yes", OnFailure: "no", Disabled: true,
	}
	metadata := &model.Metadata{
		Tags:       map[string][]string{"path": {"y", "x"}},
		Properties: model.Properties{"b": "2", "a": "1"},
		Sensitive:  []string{"b"},
	}
	for input, content := range map[string]model.Content{
		"text":                   {Type: "JSON", Text: "text"},
		"textns\x00\x00\x01\x02": {Text: "text", References: []model.Reference{{Name: "n", Subject: "s", Version: 258}}},
		"text\x01":               {Text: "text", Metadata: &model.Metadata{}},
		"text\x01pathxya1b2b":    {Text: "text", Metadata: metadata},
		"\x01ALL":                {RuleSet: &model.RuleSet{EnableAt: "ALL"}},

		"\x01namedocCONDITIONREADCELtagkvexpryesno\x01": {RuleSet: domainRules(rule)},
	} {
		if content.Canonical().GUID() != md5.Sum([]byte(input)) {
			t.Errorf("the GUID of %s is not the MD5 of %q", model.Encode(content), input)
		}
	}
}

func TestTextsSortByUTF16CodeUnit(t *testing.T) {
	texts := []string{"", "a", "ab", "B", "é", "\uD7FF", "\uE000", "\uFFFF", "😀", "a😀", "a\uFF01", "\U0010FFFF"}
	for _, a := range texts {
		for _, b := range texts {
			want := slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
			if got := model.CompareText(a, b); got != want {
				t.Errorf("CompareText(%q, %q) = %d, want %d", a, b, got, want)
			}
		}
	}
}

func TestDerivedValues(t *testing.T) {
	owned := &model.Content{Metadata: withProperties(model.Properties{"owner": "ann"})}
	layers := model.Config{Options: model.Options{
		DefaultMetadata:  withProperties(model.Properties{"a": "default", "b": "default"}),
		OverrideMetadata: withProperties(model.Properties{"c": "override"}),
	}}
	sent := model.Content{Metadata: withProperties(model.Properties{"b": "sent", "c": "sent"})}
	awsKey := model.Rule{Params: model.Properties{"encrypt.kms.key.id": "arn:aws:kms/1"}}
	b1 := model.Reference{Subject: "b", Version: 1}
	a2 := model.Reference{Subject: "a", Version: 2}
	for _, c := range []struct {
		name string
		got  any
		want string
	}{
		{
			name: "canonical content has a type and sorted sets",
			got:  model.Content{Metadata: &model.Metadata{Sensitive: []string{"b", "a", "b"}}}.Canonical(),
			want: `{"schemaType":"AVRO","metadata":{"sensitive":["a","b"]}}`,
		},
		{
			name: "a canonical rule has a kind, a mode and sorted tags",
			got:  domainRules(model.Rule{Tags: []string{"b", "a"}}).Canonical().DomainRules,
			want: `[{"kind":"TRANSFORM","mode":"WRITEREAD","tags":["a","b"],"disabled":false}]`,
		},
		{
			name: "absent metadata is inherited",
			got:  model.Content{}.Inherit(owned, model.Config{}),
			want: `{"metadata":{"properties":{"owner":"ann"}}}`,
		},
		{
			name: "empty metadata is not",
			got:  model.Content{Metadata: &model.Metadata{}}.Inherit(owned, model.Config{}),
			want: `{"metadata":{}}`,
		},
		{
			name: "what is sent lies between the defaults and the overrides",
			got:  sent.Inherit(owned, layers).Metadata.Properties,
			want: `{"a":"default","b":"sent","c":"override"}`,
		},
		{
			name: "a merged rule replaces the one of its name and comes last",
			got: domainRules(model.Rule{Name: "a"}, model.Rule{Name: "b"}).
				Merge(domainRules(model.Rule{Name: "a", Disabled: true})),
			want: `{"domainRules":[{"name":"b","disabled":false},{"name":"a","disabled":true}]}`,
		},
		{
			name: "a KMS key id gives the KEK's name and the KMS's type",
			got:  domainRules(awsKey).WithKeyDefaults().DomainRules[0].Params,
			want: `{"encrypt.kek.name":"aws-kms-1","encrypt.kms.key.id":"arn:aws:kms/1","encrypt.kms.type":"aws-kms"}`,
		},
		{
			name: "normalized references are sorted and distinct",
			got:  model.NormalizeReferences([]model.Reference{b1, a2, b1}),
			want: `[{"name":"","subject":"a","version":2},{"name":"","subject":"b","version":1}]`,
		},
		{
			name: "reserved names are a trimmed set",
			got:  withProperties(model.Properties{"confluent:reserved": " b, a,,b"}).ReservedNames(),
			want: `["a","b"]`,
		},
	} {
		if got := model.Encode(c.got); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestMethodsLeaveSharedValuesAlone(t *testing.T) {
	content := model.Content{
		Metadata: &model.Metadata{
			Tags:       map[string][]string{"f": {"b", "a"}},
			Properties: model.Properties{"confluent:version": "1"},
		},
		RuleSet: domainRules(model.Rule{Name: "a", Params: model.Properties{"encrypt.kms.key.id": "k"}}, model.Rule{Name: "b"}),
	}
	before := model.Encode(content)
	content.Canonical()
	content.Metadata.Stamped(2)
	content.Metadata.Unstamped()
	content.RuleSet.WithKeyDefaults()
	content.RuleSet.Without([]string{"a"})
	content.RuleSet.Merge(domainRules(model.Rule{Name: "a"}))
	if after := model.Encode(content); after != before {
		t.Errorf("the content changed from %s to %s", before, after)
	}
}

func TestConfigPatches(t *testing.T) {
	old := model.Decode[model.Config](`{"compatibilityLevel":"FULL","alias":"a"}`)
	for _, c := range []struct {
		patch, want string
		refused     errcode.Code
	}{
		{patch: `{}`, want: `{"compatibilityLevel":"FULL","alias":"a"}`},
		{patch: `{"compatibility":"none"}`, want: `{"compatibilityLevel":"NONE","alias":"a"}`},
		{patch: `{"compatibility":null}`, want: `{"alias":"a"}`},
		{patch: `{"alias":null,"normalize":false}`, want: `{"compatibilityLevel":"FULL","normalize":false}`},
		{patch: `{"compatibility":null,"compatibilityPolicy":"lenient"}`, want: `{"alias":"a","compatibilityPolicy":"LENIENT"}`},
		{patch: `{"compatibility":"SIDEWAYS"}`, refused: errcode.InvalidLevel},
		{patch: `{"compatibilityPolicy":"LAX"}`, refused: errcode.Unprocessable},
		{patch: `{"defaultRuleSet":{"domainRules":[{"name":"a"}]}}`, refused: errcode.InvalidRuleSet},
	} {
		config, err := model.Decode[model.ConfigPatch](c.patch).Apply(old)
		if errcode.Of(err) != c.refused {
			t.Errorf("%s: got %v, want code %d", c.patch, err, int(c.refused))
		}
		if got := model.Encode(config); err == nil && got != c.want {
			t.Errorf("%s: got %s, want %s", c.patch, got, c.want)
		}
	}
}

func TestValidatingRules(t *testing.T) {
	// Each rule set maps to a part of its refusal, or to "" if it is valid.
	for rules, want := range map[string]string{
		`{"domainRules":[{"name":"_a-1","type":"CEL","onFailure":"NONE,ERROR"}]}`:             "",
		`{"migrationRules":[{"name":"a","type":"CEL","mode":"UPGRADE"}]}`:                     "",
		`{"domainRules":[{"name":"1a","type":"CEL"}]}`:                                        "needs a name",
		`{"domainRules":[{"name":"a b","type":"CEL"}]}`:                                       "needs a name",
		`{"domainRules":[{"name":"a"}]}`:                                                      `needs a "type"`,
		`{"domainRules":[{"name":"a","type":"X"}],"encodingRules":[{"name":"a","type":"X"}]}`: "occurs twice",
		`{"migrationRules":[{"name":"a","type":"CEL"}]}`:                                      "has the mode WRITEREAD",
		`{"domainRules":[{"name":"a","type":"CEL","mode":"UPGRADE"}]}`:                        "has the mode UPGRADE",
		`{"domainRules":[{"name":"a","type":"CEL","mode":"READ","onSuccess":"NONE,DLQ"}]}`:    "lists two actions",
	} {
		err := model.Decode[*model.RuleSet](rules).Validate()
		switch {
		case want == "" && err != nil:
			t.Errorf("%s: %v", rules, err)
		case want != "" && (!errors.Is(err, errcode.InvalidRuleSet) || !strings.Contains(err.Error(), want)):
			t.Errorf("%s: got %v, want a refusal with %q", rules, err, want)
		}
	}
}
