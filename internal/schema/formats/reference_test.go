package formats_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/cel"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

var update = flag.Bool("update", false, "rewrite the rules in docs/compatibility.md")

const (
	referencePage = "../../../docs/compatibility.md"
	generatedFrom = "<!-- The rest is written by: go test ./internal/schema/formats -update -->\n"
)

func TestTheReferenceIsFresh(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	introduction, rules, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), generatedFrom)
	switch want := reference(); {
	case *update:
		if err := os.WriteFile(referencePage, []byte(introduction+generatedFrom+want), 0o600); err != nil {
			t.Fatal(err)
		}
	case rules != want:
		t.Error("docs/compatibility.md is stale; run: go test ./internal/schema/formats -update")
	}
}

func reference() string {
	var page strings.Builder
	for _, format := range formats.All() {
		fmt.Fprintf(&page, "\n## %s\n", format.Name())
		fmt.Fprintf(&page, "\n### Refusals\n\n| Error type | Why | What to do |\n|---|---|---|\n%s", rows(format.Rules(), false))
		fmt.Fprintf(&page, "\n### Warnings\n\n| Id | Why | What to do |\n|---|---|---|\n%s", rows(format.Rules(), true))
	}
	fmt.Fprintf(&page, "\n## Warnings in every format\n\n| Id | Why | What to do |\n|---|---|---|\n%s", rows(check.Rules(), true))
	fmt.Fprintf(&page, "\n## Consumers, producers and topics\n\n| Id | Why | What to do |\n|---|---|---|\n%s", rows(readers.Rules(), true))
	fmt.Fprintf(&page, "\n## Tables\n\n| Error type | Why | What to do |\n|---|---|---|\n%s", rows(table.Rules(), false))
	fmt.Fprintf(&page, "\n## CEL rules\n\n| Id | Why | What to do |\n|---|---|---|\n%s", rows(cel.Rules(), true))
	return page.String()
}

func rows(rules []compat.Rule, warnings bool) string {
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "$", `\$`, "*", `\*`).Replace
	var table strings.Builder
	for _, rule := range rules {
		if rule.Warning == warnings {
			fmt.Fprintf(&table, "| `%s` | %s | %s |\n", rule.ID, cell(rule.Why), cell(rule.Fix))
		}
	}
	return table.String()
}
