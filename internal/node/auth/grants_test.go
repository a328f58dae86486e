package auth

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

const twoIssuers = `
oidc: [{issuer: 'http://staff', audience: r}, {name: ci, issuer: 'http://ci', audience: r}]
users: [{name: ann, token: u-1}, {name: robot, token: 'ci:u-2', groups: [pay]}]
`

func mustParse(t *testing.T, text string) *Access {
	t.Helper()
	access, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return access
}

func subjectsOf(caller registry.Caller) string {
	var subjects []string
	for _, g := range Identify(caller).Grants {
		subjects = append(subjects, g.Subjects...)
	}
	return strings.Join(subjects, " ")
}

func TestNoNameOfOneIssuerPassesForAnothers(t *testing.T) {
	access := mustParse(t, twoIssuers+`grants:
- {users: ['*'], allow: [read], subjects: [any]}
- {users: ['ci:*'], allow: [read], subjects: [pipelines]}
- {users: [ann], allow: [read], subjects: [ann]}
- {groups: ['ci:deploy'], allow: [read], subjects: [deploy]}
- {groups: ['*'], allow: [read], subjects: ['{group}.*']}
- {groups: ['ci:team-*'], allow: [read], subjects: [':.{group}:*']}`)
	for _, test := range []struct{ issuer, subject, groups, name, subjects string }{
		{subject: "u-1", name: "ann", subjects: "any ann"},
		{subject: "ci:u-2", groups: "ci:deploy", name: "token:ci:u-2", subjects: "any ci:deploy.*"},
		{subject: "x", groups: "pay team-a pay", name: "token:x", subjects: "any pay.* team-a.*"},
		{issuer: "ci", subject: "u-1", groups: "pay", name: "ci:u-1", subjects: "any pipelines"},
		{issuer: "ci", subject: "u-2", name: "robot", subjects: "any pipelines pay.*"},
		{issuer: "ci", subject: "x", groups: "deploy team-a", name: "ci:x", subjects: "any pipelines deploy :.team-a:*"},
	} {
		caller := access.file.callerOf(test.issuer, tokenHolder{name: test.subject, groups: strings.Fields(test.groups)})
		if got := subjectsOf(caller); caller.Name != test.name || got != test.subjects {
			t.Errorf("%+v: got %s with %s", test, caller.Name, got)
		}
	}
}

func TestAGroupsNameIsText(t *testing.T) {
	access := mustParse(t, twoIssuers+`grants: [{groups: ['*'], allow: [admin], subjects: ['{group}', '{group}*', ':.{group}:*']}]`)
	others := []registry.Subject{"", "orders", ":.eu:", ":.eu:orders", registry.Everywhere}
	for _, group := range []string{"", "*", "o*", ":*:*", ":*:", ":.eu:", "eu:", "eu:orders", "__GLOBAL", "{group}"} {
		caller := access.file.callerOf("", tokenHolder{name: "x", groups: []string{group}})
		if at := slices.IndexFunc(others, func(s registry.Subject) bool { return caller.Allows(registry.Read, s) }); at >= 0 {
			t.Errorf("the group %q may read %q", group, others[at])
		}
	}
	star := access.file.callerOf("", tokenHolder{name: "x", groups: []string{"*"}})
	if got := subjectsOf(star); !star.Allows(registry.Write, "*") || got != `\* \** :.\*:*` {
		t.Errorf("the group * has %s", got)
	}
}

func TestStarsInReleasedFilesKeepTheirMeaning(t *testing.T) {
	access := mustParse(t, `
oidc: {issuer: 'http://staff', audience: r, groupsClaim: scope}
users: [{name: '*', token: star, groups: ['*']}]
grants:
- {users: ['*'], allow: [read], subjects: [user]}
- {groups: ['*'], allow: [read], subjects: [group]}
- {groups: ['schemas:*'], allow: [read], subjects: [scope]}`)
	for want, token := range map[string]tokenHolder{
		"user group": {name: "star"},
		"scope":      {name: "x", groups: []string{"schemas:*"}},
		"":           {name: "x", groups: []string{"schemas:read"}},
	} {
		if got := subjectsOf(access.file.callerOf("", token)); got != want {
			t.Errorf("%+v has %q, want %q", token, got, want)
		}
	}
}

func TestPartsWithoutEffectAreLogged(t *testing.T) {
	var log sharedText
	loader := NewLoader(slog.New(slog.NewTextHandler(&log, nil)))
	_, err := loader.Parse(someUser + `grants: [{users: [u], groups: [gone], allow: [read], subjects: ['{team}.*']}]`)
	if text := log.String(); err != nil || !strings.Contains(text, "gone") || !strings.Contains(text, "{team}") {
		t.Errorf("got %v and the log %s", err, text)
	}
}

func TestRequiredClaims(t *testing.T) {
	lab := newTokenLab(t)
	for claims, want := range map[string]error{
		"{sub: s}":          nil,
		"{sub: other}":      errcode.Unauthenticated,
		"{sub: s, org: me}": errcode.Unauthenticated,
	} {
		lab.load("issuer: " + lab.url + "\n  requiredClaims: " + claims)
		lab.expect("a", want)
	}
}
