//go:build glue

package glue

import (
	"bufio"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// migrate copies the endpoint into another, expects an exit status, and returns the report.
func (e endpoint) migrate(t *testing.T, target endpoint, status int, flags ...string) string {
	t.Helper()
	args := []string{"migrate", "--from-glue", "--glue-endpoint", e.url, "--url", target.confluent.URL}
	cmd := harness.Command(t, append(args, flags...)...)
	cmd.Env = e.variables(t)
	report, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("the migration ends with %v, want the status %d:\n%s", err, status, report)
	}
	return string(report)
}

// startMoto runs testdata/source.py. tell sends it a line, and returns its answer.
func startMoto(t *testing.T, python string) (moto endpoint, tell func(line string) string) {
	t.Helper()
	moto = endpoint{keyID: "testing", secret: "testing"}
	cmd := exec.CommandContext(t.Context(), python, "testdata/source.py")
	cmd.Env = moto.variables(t)
	cmd.Stderr = t.Output()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil || inErr != nil || outErr != nil {
		t.Fatal(err, inErr, outErr)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has ended it.
	answers := bufio.NewScanner(out)
	tell = func(line string) string {
		t.Helper()
		fmt.Fprintln(in, line)
		if !answers.Scan() {
			t.Fatalf("moto's script has failed at %q", line)
		}
		return answers.Text()
	}
	moto.url = tell("fill")
	return moto, tell
}

func TestAMigrationFromMoto(t *testing.T) {
	t.Parallel()
	python := harness.Python(t, "boto3", "moto", "flask", "fastavro")
	moto, tell := startMoto(t, python)
	_, target := start(t)
	target.confluent.Register(t, "local", harness.Schema{Text: `"int"`})
	var writes []job
	for _, j := range evolution("moto") {
		if j.refusal == "" { // moto refuses no break.
			writes = append(writes, j)
		}
	}
	records := moto.work(t, writes, python, "testdata/records.py")

	expect := func(report string, parts ...string) {
		t.Helper()
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(report, part) }) {
			t.Errorf("the report lacks one of %q:\n%s", parts, report)
		}
	}
	const compared = "the target has all that the source has"
	compare := strings.Join([]string{"compare", target.url, target.keyID, target.secret}, " ")
	expect(moto.migrate(t, target, 0, "--dry-run"), "Would copy 10 versions")
	expect(moto.migrate(t, target, 0, "--glue-registry", "shop"), "Copied 4 versions", compared)
	expect(moto.migrate(t, target, 0), "Copied 6 versions", compared)
	expect(tell(compare), "10 versions agree")

	tell("change")
	expect(moto.migrate(t, target, 0), "Copied 1 version", "changed 1 context, 1 config, 1 Glue setting", compared)
	expect(tell(compare), "11 versions agree")
	expect(moto.migrate(t, target, 0), "There was nothing to copy.", compared)
	expect(moto.migrate(t, target, 2, "--glue-registry", "typo"), "EntityNotFoundException", "check the name and the region")

	target.decodeAll(t, records)
	target.work(t, records, python, "testdata/records.py")
	// A producer that moves to Confluent's serializer finds its schema, by the manual's alias if the names differ.
	alias := harness.Run(t, "config", "orders-value", "--set", "alias=:.shop:orders", "--url", target.confluent.URL)
	if alias.Code != 0 {
		t.Fatalf("the alias is refused: %+v", alias)
	}
	if got := target.confluent.Latest(t, "orders-value").Number; got != 4 {
		t.Errorf("the alias leads to version %d, want 4", got)
	}
	broken, err := target.confluent.Send(http.MethodPost, "/subjects/orders-value/versions", harness.Schema{Text: `"int"`})
	if err != nil || broken.Status != http.StatusConflict {
		t.Errorf("a break gets %v, %v through the alias", broken, err)
	}
	for _, f := range formats {
		var found harness.Version
		target.confluent.Call(t, http.MethodPost, "/subjects/moto-"+f.name, harness.Schema{Type: f.name, Text: f.evolved[0]}, &found)
		if found.Number != 2 {
			t.Errorf("the second schema in %s is found as version %d", f.name, found.Number)
		}
	}
}
