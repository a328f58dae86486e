package faults_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

var remake = flag.Bool("remake", false, "write the files of the newest format anew, from their script")

// TestEveryFormatIsStillRead serves the file and the backup that an earlier
// release wrote, and expects the answers that it gave.
func TestEveryFormatIsStillRead(t *testing.T) {
	t.Parallel()
	dirs, _ := filepath.Glob(filepath.Join(harness.Root(t), "storage", "testdata", "format*"))
	if len(dirs) == 0 {
		t.Fatal("there are no files to read")
	}
	if *remake {
		makeFiles(t, dirs[len(dirs)-1])
	}
	for _, dir := range dirs {
		fromFile, fromBackup := t.TempDir(), t.TempDir()
		unpack(t, filepath.Join(dir, "registry.db.gz"), filepath.Join(fromFile, "registry.db"))
		mustRun(t, "verify", "--data", fromFile)
		mustRun(t, "restore", filepath.Join(dir, "registry.backup"), "--data", fromBackup, "--skip-ids", "0")
		_, questions := script(t, dir)
		for _, data := range []string{fromFile, fromBackup} {
			registry, answers := harness.StartIn(t, data), lines(string(read(t, filepath.Join(dir, "answers.txt"))))
			for i, question := range questions {
				var got, want any
				answer := ask(t, registry.Client, question)
				if err := errors.Join(json.Unmarshal(answer.Body, &got), json.Unmarshal([]byte(answers[i]), &want)); err != nil || !covers(got, want) {
					t.Errorf("%s: %s\n got %v\nwant %s", filepath.Base(dir), question, answer, answers[i])
				}
			}
		}
	}
}

// covers reports whether an answer has all that an earlier one had. It may have
// gained keys and changed its wording.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for key, value := range want {
			if key != "message" && key != "summary" && !covers(members[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, covers)
	default:
		return got == want
	}
}

func makeFiles(t *testing.T, dir string) {
	registry := harness.Start(t)
	writes, questions := script(t, dir)
	for _, write := range writes {
		if answer := ask(t, registry.Client, write); answer.Status >= http.StatusMultipleChoices {
			t.Fatalf("%s: %v", write, answer)
		}
	}
	mustRun(t, "backup", "--url", registry.URL, "--overwrite", filepath.Join(dir, "registry.backup"))
	registry.Stop()
	var packed, answers bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, err := packer.Write(read(t, filepath.Join(registry.Data, "registry.db")))
	registry.Restart()
	for _, question := range questions {
		answers.Write(append(ask(t, registry.Client, question).Body, '\n'))
	}
	if err := errors.Join(err, packer.Close(),
		os.WriteFile(filepath.Join(dir, "registry.db.gz"), packed.Bytes(), 0o644),
		os.WriteFile(filepath.Join(dir, "answers.txt"), answers.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, dir string) (writes, questions []string) {
	before, after, _ := strings.Cut(string(read(t, filepath.Join(dir, "script.txt"))), "\n---")
	return lines(before), lines(after)
}

func lines(text string) []string {
	return slices.DeleteFunc(strings.Split(strings.ReplaceAll(text, "\r", ""), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func ask(t *testing.T, c harness.Client, line string) harness.Answer {
	t.Helper()
	words := append(strings.SplitN(line, " ", 3), "")
	answer, err := c.Send(words[0], words[1], []byte(words[2]))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func unpack(t *testing.T, from, to string) {
	t.Helper()
	unpacker, err := gzip.NewReader(bytes.NewReader(read(t, from)))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(unpacker)
	if err := errors.Join(err, os.WriteFile(to, content, 0o600)); err != nil {
		t.Fatal(err)
	}
}
