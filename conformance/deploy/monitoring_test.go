package deploy_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

type ruleGroup struct{ Rules []rule }

type rule struct{ Alert, Expr string }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func alerts(t *testing.T) (rules []rule) {
	t.Helper()
	var file struct{ Groups []ruleGroup }
	if err := yaml.Unmarshal([]byte(read(t, filepath.Join(harness.Root(t), "deploy/alerts.yml"))), &file); err != nil {
		t.Fatal(err)
	}
	for _, group := range file.Groups {
		rules = append(rules, group.Rules...)
	}
	return rules
}

// panels returns the dashboard's queries, each as a rule that is named after its panel.
func panels(t *testing.T) (rules []rule) {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	if err := json.Unmarshal([]byte(read(t, filepath.Join(harness.Root(t), "deploy/dashboard.json"))), &dashboard); err != nil {
		t.Fatal(err)
	}
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			t.Errorf("the panel %q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			rules = append(rules, rule{Alert: panel.Title, Expr: strings.ReplaceAll(target.Expr, "$__rate_interval", "5m")})
		}
	}
	return rules
}

func TestPromtoolAcceptsTheRulesAndThePanels(t *testing.T) {
	t.Parallel()
	queries := "groups:\n- name: panels\n  rules:\n"
	for i, panel := range panels(t) {
		queries += fmt.Sprintf("  - {record: panel_%d, expr: %q}\n", i, panel.Expr)
	}
	mustRun(t, "promtool", "check", "rules", "deploy/alerts.yml", harness.WriteFile(t, "panels.yml", queries))
	mustRun(t, "promtool", "test", "rules", "deploy/alerts_test.yml")
}

var (
	// notMetrics matches the parts of a query in which a word is no metric: labels, ranges and functions.
	notMetrics = regexp.MustCompile(`\{[^}]*\}|\[[^\]]*\]|\w+ by \([^)]*\)|\w+\(`)
	word       = regexp.MustCompile(`\b[a-zA-Z_]\w*`)
)

func TestEveryQueryNamesMetricsThatExist(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t)
	var scrape harness.Answer
	// A series appears with the first request that it counts.
	for _, path := range []string{"/subjects/unknown/versions", "/metrics"} {
		var err error
		scrape, err = registry.Send(http.MethodGet, path, nil)
		if err != nil {
			t.Fatal(err)
		}
	}
	exists := map[string]bool{"up": true} // Prometheus adds this one.
	for line := range strings.Lines(string(scrape.Body)) {
		if !strings.HasPrefix(line, "#") {
			exists[word.FindString(line)] = true
		}
	}
	for _, query := range slices.Concat(alerts(t), panels(t)) {
		names := word.FindAllString(notMetrics.ReplaceAllString(query.Expr, " "), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", query.Alert)
		}
		for _, name := range names {
			if !exists[name] {
				t.Errorf("%s names %s, which is no metric", query.Alert, name)
			}
		}
	}
}
