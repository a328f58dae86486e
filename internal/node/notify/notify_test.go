package notify

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

// These ask only the rule, and connect nowhere.
func TestWhichAddressesAHostMayHave(t *testing.T) {
	for _, c := range []struct {
		list, host, address string
		want                bool
	}{
		{list: "*", host: "a.example", address: "192.0.2.1", want: true},
		{list: "*", host: "localhost", address: "127.0.0.1", want: true},
		{list: "*", host: "a.example", address: "fe80::1%eth0"},
		{list: "*", host: "a.example", address: "0.0.0.0"},
		{list: "none", host: "none", address: "192.0.2.1"},
		{list: "A.Example.", host: "a.example", address: "192.0.2.1", want: true},
		{list: "a.example", host: "ba.example", address: "192.0.2.1"},
		{list: "a.example", host: "a.example", address: "::ffff:127.0.0.1"},
		{list: "localhost", host: "localhost", address: "::1", want: true},
		{list: "*.a.example", host: "b.c.a.example", address: "192.0.2.1", want: true},
		{list: "*.a.example", host: "ba.example", address: "192.0.2.1"},
		{list: "192.0.2.0/25", host: "a.example", address: "::ffff:192.0.2.1", want: true},
		{list: "192.0.2.0/25", host: "a.example", address: "192.0.2.200"},
		{list: "fe80::/10", host: "a.example", address: "fe80::1%eth0", want: true},
	} {
		hosts, err := ParseHosts([]string{c.list})
		if got := hosts.allows(c.host, netip.MustParseAddr(c.address)); err != nil || got != c.want {
			t.Errorf("%+v: %t, %v", c, got, err)
		}
	}
	for _, list := range []string{"a.example:443", "https://a.example", "a*.example", "none,a.example", ""} {
		if _, err := ParseHosts(strings.Split(list, ",")); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}

func FuzzParseHosts(f *testing.F) {
	f.Add("*.a.example", "b.a.example")
	f.Add("::ffff:192.0.2.1", "192.0.2.1")
	f.Fuzz(func(t *testing.T, entry, host string) {
		hosts, err := ParseHosts([]string{entry})
		if err != nil && hosts.Check(host) == nil {
			t.Errorf("the invalid list %q allows %q", entry, host)
		}
	})
}

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	for failures, most := range map[int]time.Duration{1: time.Second, 4: 8 * time.Second, 10: longestPause, 1 << 20: longestPause} {
		if got := backoff(time.Second, failures, 0); got > most || got < most*4/5 {
			t.Errorf("the pause after %d failures is %v, want nearly %v", failures, got, most)
		}
	}
	for asked, want := range map[time.Duration]time.Duration{time.Minute: time.Minute, time.Hour: longestPause} {
		if got := backoff(time.Second, 1, asked); got != want {
			t.Errorf("the pause is %v when the receiver asks for %v", got, asked)
		}
	}
}

func TestUsersTextStaysTextInSlack(t *testing.T) {
	const hostile = "<!channel> <@U1> @here <https://a.example|*pay*> &lt;\n• forged"
	change := history.Change{Revision: 7, Action: "apply", Actor: hostile, Message: hostile}
	for range 100 {
		change.Edits = append(change.Edits, history.Edit{Summary: strings.Repeat("&", 5000)})
	}
	m := slackMessageOf(event{Type: webhook.Change, Data: changeDetails{Change: change}})
	shown := m.Blocks[0].Text
	if m.Text != "Schema registry: change" || shown.Type != "plain_text" || len(m.Blocks) != 1 {
		t.Errorf("a user's text stands where Slack formats it: %+v", m)
	}
	if strings.ContainsAny(shown.Text, "<>") || strings.Contains(shown.Text, "\n• forged") || !strings.Contains(shown.Text, "&amp;lt;") {
		t.Errorf("a user's text is not escaped: %s", shown.Text)
	}
	if len(shown.Text) > 3000 || !strings.HasSuffix(shown.Text, "\n99 more lines are left out.") {
		t.Errorf("the text has %d bytes, or does not say what it leaves out: %s", len(shown.Text), shown.Text)
	}
}

func TestEachReminderOfASunsetHasItsOwnID(t *testing.T) {
	sunset := time.Date(2030, 6, 30, 0, 0, 0, 0, time.UTC)
	all := []deprecation.Deprecation{
		{Target: deprecation.Target{Subject: "a"}, Sunset: sunset},
		{Target: deprecation.Target{Subject: "a-undated"}},
		{Target: deprecation.Target{Subject: "a-long-ago"}, Sunset: sunset.AddDate(-2, 0, 0)},
		{Target: deprecation.Target{Subject: "b"}, Sunset: sunset},
	}
	w := webhook.Webhook{SubjectPrefix: "a", Since: sunset.AddDate(-1, 0, 0)}
	seen := map[string]bool{}
	var got []int
	for left := 40; left > -5; left-- {
		for _, e := range sunsetEvents(all, w, sunset.AddDate(0, 0, -left)) {
			if !seen[e.ID] {
				got = append(got, left)
			}
			seen[e.ID] = true
		}
	}
	if !slices.Equal(got, []int{30, 7, 1, 0}) {
		t.Errorf("the reminders came %v days before the sunset", got)
	}
}

// shaped is a schema of which only the shape is known.
type shaped struct {
	compat.Schema
	root *compat.Type
}

func (s shaped) Shape() []*compat.Type { return []*compat.Type{s.root} }

func TestAFacetEndsWhateverTheShape(t *testing.T) {
	node := &compat.Type{Kind: compat.KindRecord, Label: "Node"}
	list := &compat.Type{Kind: compat.KindList, Label: "list"}
	list.Element = list
	node.Fields = []compat.Field{{Name: "next", Type: node}, {Name: "lists", Type: list}}
	fields, complete := facetFields(shaped{root: node})
	if got := model.Encode(fields); !complete || got != `[{"name":"next","type":"Node"},{"name":"lists","type":"list"}]` {
		t.Errorf("a recursive record gives %s, complete: %t", got, complete)
	}

	for range 8 { // Each level has ten times the paths.
		outer := &compat.Type{Kind: compat.KindRecord}
		for i := range 10 {
			outer.Fields = append(outer.Fields, compat.Field{Name: fmt.Sprint(i), Type: node})
		}
		node = outer
	}
	fields, complete = facetFields(shaped{root: node})
	if count := strings.Count(model.Encode(fields), `"name"`); complete || count != maxFacetFields || len(fields[9].Fields) != 10 {
		t.Errorf("a wide graph gives %d fields, complete: %t", count, complete)
	}
}
