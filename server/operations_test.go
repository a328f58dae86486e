package server

import (
	"bytes"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/storage"
)

func TestMetricsCountWithBoundedLabels(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.expect("GET /metrics", 200, "\nregistry_backup_age_seconds +Inf\n")
	c.must("POST /subjects/secret-a/versions "+schemaBody(`"int"`), "POST /subjects/:.secret:b/versions "+schemaBody(`"int"`),
		"POST /subjects/secret-c/versions "+schemaBody(`"int"`), "GET /schemas/ids/1", "GET /schemas/ids/1", "GET /ext/v1/backup")
	c.do("GET /subjects/secret-d/versions")
	c.do("SECRET /secret")
	text := c.must("GET /metrics")
	for _, line := range []string{
		`registry_requests_total{method="POST",route="/subjects/{subject}/versions",status="200"} 3`,
		`registry_requests_total{method="other",route="other",status="404"} 1`,
		`registry_request_duration_seconds_count{method="GET",route="/schemas/ids/{id}"} 2`,
		`registry_refusals_total{code="40401"} 1`, `registry_cache_requests_total{result="hit"} 1`,
		"registry_commit_changes_sum 3", "registry_commit_duration_seconds_count 3", "registry_ready 1",
		"registry_contexts 2", "registry_subjects 3", "registry_versions 3", "registry_schemas 2", "registry_revision 3",
	} {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if strings.Contains(strings.ToLower(text), "secret") || strings.Contains(text, "backup_age_seconds +Inf") {
		t.Errorf("a label holds a client's text, or the backup went unnoticed:\n%s", text)
	}
	for _, page := range []string{"../docs/operations.md", "../deploy/alerts.yml"} {
		manual, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`\bregistry_\w+`).FindAllString(string(manual), -1) {
			if !regexp.MustCompile(name + `[ {]`).MatchString(text) {
				t.Errorf("%s names %s, which is no metric", page, name)
			}
		}
	}
}

func TestAccessLogHasOneLineAndNoSecret(t *testing.T) {
	var log bytes.Buffer
	s := start(t, Config{AccessLog: true, AccessFile: accessFile(t, map[string]string{"ada": `read "*"`}), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	caller{t, s, "ada"}.do("GET /subjects/a%0Alevel=ERROR/versions?token=hunter2")
	if line := log.String(); strings.Count(line, "\n") != 1 || strings.Contains(line, "hunter2") ||
		!strings.Contains(line, `user=ada method=GET path="/subjects/a\nlevel=ERROR/versions" status=404 code=40401`) {
		t.Errorf("the log is %s", line)
	}
}

func TestRateIsCountedByUserAndBackupsNeedAdminEverywhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, Config{Limits: Limits{Rate: 1}, AccessFile: accessFile(t, map[string]string{"home": `admin "*"`, "root": `admin ":*:*"`})})
		caller{t, s, "home"}.expect("GET /ext/v1/backup", http.StatusForbidden, "admin on all contexts")
		caller{t, s, "home"}.expect("GET /subjects", http.StatusTooManyRequests, `\"home\" is over the limit of 1 `)
		if _, err := storage.CheckBackup(strings.NewReader(caller{t, s, "root"}.must("GET /ext/v1/backup")), nil); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Second)
		caller{t, s, "home"}.must("GET /subjects")
	})
}
