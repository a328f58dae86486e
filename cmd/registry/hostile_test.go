package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

const (
	// hostileName has what a subject's name can hold, and hostileText what any other text can.
	hostileName = "::error::forged ##[error]x ##vso[x] \u202e"
	hostileText = "x\x1b[31m\u009b\r\nforged\n::error::forged\n \t" + hostileName
)

var (
	// forged matches what a terminal or a CI runner would act on, and a line that a user has started.
	forged = regexp.MustCompile(`(?m)^forged|^\s*::error::forged|##\[|##vso\[|[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]`)
	// takesNoText lists the commands that print nothing of a user's but a usage error.
	takesNoText = []string{"version", "completion"}
)

// TestUsersTextStaysText runs every command over hostile names, and fails if a command is left out.
func TestUsersTextStaysText(t *testing.T) {
	t.Chdir(t.TempDir())
	quoted := func(text string) string {
		encoded, _ := json.Marshal(text)
		return string(encoded)
	}
	object := func(property, kind string) string {
		return fmt.Sprintf(`{"type":"object","properties":{%s:{"type":%q,"description":%s}}}`, quoted(property), kind, quoted(hostileText))
	}
	deltaSchema := fmt.Sprintf(`{"type":"struct","fields":[{"name":%s,"type":%[1]s},{"name":"a","type":%[1]s}]}`, quoted(hostileText))
	if err := os.Mkdir("_delta_log", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"_delta_log/00000000000000000000.json": `{"protocol":{"minReaderVersion":1},"metaData":{"schemaString":` + quoted(deltaSchema) + "}}",

		"old.json":      object(hostileText, "string"),
		"new.json":      object(hostileText, "integer"),
		"doc.json":      object("a", "string"),
		"text.avsc":     `"string"`,
		"invalid.avsc":  quoted(hostileText),
		"option.proto":  `syntax = "proto3"; option java_package = "` + hostileName + `"; message M {}`,
		"registry.yaml": fmt.Sprintf("subjects: [{name: %s, file: new.json}]", quoted(hostileName)),
		"typo.yaml":     quoted(hostileText) + ": 1",
		"dump.txt":      hostileText,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	source, err := serveInProcess("source", t.Cleanup)
	if err != nil {
		t.Fatal(err)
	}
	target, err := serveInProcess("target", t.Cleanup)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("REGISTRY_URL", source)

	ran := slices.Clone(takesNoText)
	words := strings.NewReplacer("NAME", hostileName, "TEXT", hostileText, "SOURCE", source, "TARGET", target)
	for _, step := range []struct {
		status int
		line   string
		// formats lists further values of --format to run the line with.
		formats string
	}{
		{status: 0, line: "register text text.avsc"},
		{status: 0, line: "register NAME old.json", formats: "json"},
		{status: 0, line: "register NAME-proto option.proto"},
		{status: 1, line: "register NAME new.json"},
		{status: 2, line: "register NAME invalid.avsc"},
		{status: 2, line: "register TEXT TEXT"},
		{status: 0, line: "subjects", formats: "json"},
		{status: 0, line: "search forged", formats: "json csv"},
		{status: 0, line: "complete get :"},
		{status: 0, line: "get NAME", formats: "json"},
		{status: 0, line: "get NAME-proto"},
		{status: 2, line: "get TEXT"},
		{status: 1, line: "check old.json new.json", formats: "json github"},
		{status: 1, line: "check --subject NAME new.json", formats: "json github"},
		{status: 2, line: "check text.avsc invalid.avsc", formats: "github"},
		{status: 0, line: "diff NAME new.json --lines", formats: "json"},
		{status: 0, line: "diff old.json doc.json"},
		{status: 0, line: "table --subject NAME --as iceberg", formats: "json"},
		{status: 1, line: "table --subject NAME --as spark-sql", formats: "json"},
		{status: 1, line: "table old.json --as trino-sql"},
		{status: 0, line: "table doc.json --as spark-sql"},
		{status: 0, line: "table doc.json --as trino-sql"},
		{status: 1, line: "table --subject NAME --delta-log .", formats: "json"},
		{status: 2, line: "table --subject NAME --catalog SOURCE --catalog-warehouse TEXT --name db.TEXT"},
		{status: 0, line: fmt.Sprintf("decode 0000000001%x%x", binary.AppendVarint(nil, int64(len(hostileText))), hostileText), formats: "json"},
		{status: 0, line: "encode NAME doc.json", formats: "json"},
		{status: 0, line: "scan --show", formats: "json"},
		{status: 2, line: "scan --show --topic TEXT"},
		{status: 2, line: "scan --forget TEXT"},
		{status: 1, line: "plan", formats: "json github markdown"},
		{status: 2, line: "plan -f typo.yaml", formats: "github"},
		{status: 1, line: "apply"},
		{status: 0, line: "export TEXT"},
		{status: 2, line: "init TEXT"},
		{status: 0, line: "init TEXT/schemas --verbose"},
		{status: 0, line: "get NAME-proto --source", formats: "json"},
		{status: 0, line: "migrate --from SOURCE --url TARGET"},
		{status: 2, line: "migrate --from-dump dump.txt --url TARGET"},
		{status: 0, line: "promote NAME --from . --to .prod", formats: "json github markdown"},
		{status: 0, line: "promote NAME --from . --to .prod --apply --message TEXT"},
		{status: 0, line: "diff :.: :.prod:", formats: "json"},
		{status: 0, line: "config :.prod:NAME --set compatibility=NONE --set compatibilityGroup=TEXT", formats: "json"},
		{status: 0, line: "register :.prod:NAME new.json"},
		{status: 0, line: "diff NAME :.prod:NAME --lines", formats: "json"},
		{status: 0, line: "rollback :.prod:NAME --to 1 --block --message TEXT", formats: "json"},
		{status: 0, line: "blocks", formats: "json"},
		{status: 0, line: "unblock :.prod:NAME 2"},
		{status: 0, line: "consume NAME old.json --as NAME --contact TEXT", formats: "json"},
		{status: 0, line: "consumers", formats: "json"},
		{status: 0, line: "deprecate NAME --field TEXT --message TEXT", formats: "json"},
		{status: 0, line: "deprecations", formats: "json"},
		{status: 0, line: "impact NAME --field TEXT", formats: "json"},
		{status: 1, line: "check --subject NAME new.json", formats: "json github"},
		{status: 1, line: "delete NAME"},
		{status: 0, line: "consume NAME --as NAME --withdraw"},
		{status: 0, line: "versions NAME", formats: "json"},
		{status: 0, line: "policy :.prod:NAME --set tables=delta", formats: "json"},
		{status: 2, line: "mode NAME --own"},
		{status: 0, line: "delete :.prod:NAME"},
		{status: 0, line: "undo 2 --message TEXT"},
		{status: 0, line: "webhooks w --to TARGET --pause --prefix TEXT --as openlineage --namespace TEXT", formats: "json"},
		{status: 0, line: "webhooks", formats: "json"},
		{status: 1, line: "webhooks w --as TEXT"},
		{status: 0, line: "history", formats: "json"},
		{status: 0, line: "history --refused", formats: "json"},
		{status: 0, line: "usage", formats: "json"},
		{status: 0, line: "usage NAME", formats: "json"},
		{status: 0, line: "history NAME --refused", formats: "json"},
		{status: 0, line: "backup TEXT.backup"},
		{status: 0, line: "verify TEXT.backup"},
		{status: 0, line: "restore TEXT.backup --data TEXT.data"},
		{status: 0, line: "compact --data TEXT.data"},
		{status: 2, line: "seed --data TEXT.absent"},
		{status: 1, line: "health --url SOURCE/%23%23[error]%1b"},
		{status: 0, line: "whoami", formats: "json"},
		{status: 0, line: "credentials ##[error]\x1b"},
		{status: 2, line: "serve --listen 127.0.0.1:0 --access-file typo.yaml"},
	} {
		args := strings.Split(step.line, " ")
		for i := range args {
			args[i] = words.Replace(args[i])
		}
		ran = append(ran, args[0])
		variants := [][]string{args}
		for format := range strings.FieldsSeq(step.formats) {
			variants = append(variants, append(slices.Clone(args), "--format", format))
		}
		for _, args := range variants {
			var output strings.Builder
			status := run(t.Context(), args, streams{in: strings.NewReader(""), out: &output, err: &output})
			if found := forged.FindString(output.String()); found != "" || status != step.status {
				t.Errorf("%q exits with %d, want %d; unescaped: %q\n%q", args, status, step.status, found, output.String())
			}
		}
	}
	for _, command := range newParser(&commands{}).Model.Leaves(false) {
		if !slices.Contains(ran, command.Name) {
			t.Errorf("add a line for the command %s", command.Name)
		}
	}
}

func TestUsersTextStaysTextInTheLog(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		var log strings.Builder
		logFlags{LogFormat: format}.logger(&log).Warn(hostileText, "path", "/##[error]")
		if forged.MatchString(log.String()) || strings.Count(log.String(), "\n") != 1 {
			t.Errorf("the %s log has %q", format, log.String())
		}
		var record struct{ Msg string }
		if format == "json" && (json.Unmarshal([]byte(log.String()), &record) != nil || record.Msg != hostileText) {
			t.Errorf("%q does not hold the message", log.String())
		}
	}
}

func TestASavedSchemaIsNotEscaped(t *testing.T) {
	const schema = "// ##[error] \u202e\n"
	file, err := os.Create(filepath.Join(t.TempDir(), "saved.proto"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := render.Schema(file, schema); err != nil {
		t.Fatal(err)
	}
	if saved, _ := os.ReadFile(file.Name()); string(saved) != schema {
		t.Errorf("the file holds %q", saved)
	}
}
