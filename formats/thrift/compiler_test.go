//go:build thrift

package thrift_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// These tests hold the format against Apache's own compiler, and the code that it generates.

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// layOut writes a schema and its includes to a folder, and returns the schema's path.
func layOut(t *testing.T, dir string, src compat.Source) string {
	t.Helper()
	for _, imported := range src.Imports {
		writeFile(t, filepath.Join(dir, imported.Name), imported.Text)
	}
	path := filepath.Join(dir, "schema.thrift")
	writeFile(t, path, src.Text)
	return path
}

func auditRefuses(t *testing.T, old, changed compat.Source) bool {
	t.Helper()
	audit := exec.Command(harness.Tool(t, "thrift"), "--audit", layOut(t, t.TempDir(), old), layOut(t, t.TempDir(), changed))
	output, err := audit.CombinedOutput()
	refused := strings.Contains(string(output), "Thrift Audit Failure")
	if refused != (err != nil) {
		t.Fatalf("thrift --audit: %v\n%s", err, output)
	}
	return refused
}

func TestTheDocsListEveryDifferenceFromTheAudit(t *testing.T) {
	_, section, _ := strings.Cut(readFile(t, "docs/thrift.md"), "## Differences from `thrift --audit`")
	section, _, _ = strings.Cut(section, "\n## ")
	verdict := map[bool]string{true: "refuses", false: "passes"}
	rows := map[string]bool{}
	for _, c := range changes {
		audit := auditRefuses(t, source(c.old), source(c.changed))
		backward := len(explain(t, compat.Backward, parse(t, c.old), parse(t, c.changed))) > 0
		forward := len(explain(t, compat.Forward, parse(t, c.old), parse(t, c.changed))) > 0
		row := fmt.Sprintf("| %s | %s | %s | %s |", c.differs, verdict[audit], verdict[backward], verdict[forward])
		agree := audit == backward && audit == forward
		if agree != (c.differs == "") || !agree && !strings.Contains(section, row) {
			t.Errorf("%s: the docs do not say %s", c.name, row)
		}
		if !agree {
			rows[row] = true
		}
	}
	if listed := strings.Count(section, "\n| ") - 1; listed != len(rows) {
		t.Errorf("the docs list %d differences, and the cases show %d", listed, len(rows))
	}
}

func TestTheCompilerTakesWhatWeWrite(t *testing.T) {
	written := source(everything)
	normalized, err := parse(t, everything).Normalized()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{everythingStored, normalized} {
		if auditRefuses(t, written, compat.Source{Text: text, Imports: written.Imports}) {
			t.Errorf("the audit finds a break in:\n%s", text)
		}
	}
	for _, c := range changes {
		src := source(c.changed)
		for fix, err := range compat.Fixes(t.Context(), parse(t, c.changed), history(compat.Full, parse(t, c.old))) {
			src.Text = fix.Text
			compile := exec.Command(harness.Tool(t, "thrift"), "--gen", "json", "-out", t.TempDir(), layOut(t, t.TempDir(), src))
			if output, compileErr := compile.CombinedOutput(); err != nil || compileErr != nil {
				t.Errorf("%s: %v %s in the fix:\n%s", c.name, err, output, fix.Text)
			}
		}
	}
}

// prover is a program that reads each example with generated code, and prints what contradicts it.
const prover = `package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
%s)

func protocol(payload string) thrift.TProtocol {
	return thrift.NewTBinaryProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBufferString(payload)}, nil)
}

func prove(name, payload string, writer, reader thrift.TStruct, rejected, asUnion bool) {
	ctx := context.Background()
	if err := writer.Read(ctx, protocol(payload)); err != nil {
		fmt.Println(name, "is no record of its writer:", err)
	}
	err := reader.Read(ctx, protocol(payload))
	if asUnion && err == nil {
		err = reader.Write(ctx, protocol("")) // Go's code counts the members of a union only here.
	}
	written, _ := json.Marshal(writer)
	seen, _ := json.Marshal(reader)
	if rejected != (err != nil) || !rejected && bytes.Equal(written, seen) {
		fmt.Println(name, "has", string(written), "read as", string(seen), "with the error", err)
	}
}

func main() {
%s	fmt.Println("done")
}
`

func TestGeneratedCodeAgreesWithEveryExample(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "go.mod"), readFile(t, "go.mod"))
	writeFile(t, filepath.Join(dir, "go.sum"), readFile(t, "go.sum"))
	var imports, calls strings.Builder
	packages := map[string]string{}
	// constructor generates the code of a schema once, and gives the call that makes one of its structs.
	constructor := func(text, name string) string {
		if packages[text] == "" {
			packages[text] = fmt.Sprint("p", len(packages))
			path := "github.com/schemaregistry/schema-registry/" + packages[text]
			out := filepath.Join(dir, packages[text])
			options := "go:skip_remote,package_prefix=" + path + "/"
			generate := exec.Command(harness.Tool(t, "thrift"), "-r", "--gen", options, "-out", out, layOut(t, out, source(text)))
			if output, err := generate.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			fmt.Fprintf(&imports, "\t%s %q\n", packages[text], path+"/schema")
		}
		return packages[text] + ".New" + strings.NewReplacer(".f_args", "FArgs", ".f_result", "FResult").Replace(name) + "()"
	}
	for _, c := range changes {
		for _, f := range explain(t, compat.Full, parse(t, c.old), parse(t, c.changed)) {
			if f.Example == nil {
				continue
			}
			// An example names only the struct of its writer.
			oldName, newName := f.Example.Type, f.Example.Type
			if c.name == "record renamed and retyped" {
				oldName, newName = "A", "B"
			}
			writer, reader := constructor(c.old, oldName), constructor(c.changed, newName)
			if f.Direction == compat.OldReadsNew {
				writer, reader = reader, writer
			}
			fmt.Fprintf(&calls, "\tprove(%q, %q, %s, %s, %t, %t)\n", c.name+", "+string(f.Direction), f.Example.Bytes,
				writer, reader, f.Example.Rejection != "", f.ErrorType == "STRUCT_READ_AS_UNION")
		}
	}
	writeFile(t, filepath.Join(dir, "main.go"), fmt.Sprintf(prover, &imports, &calls))
	run := exec.Command("go", "run", ".")
	run.Dir = dir
	if output, err := run.CombinedOutput(); err != nil || string(output) != "done\n" {
		t.Errorf("%v\n%s", err, output)
	}
	t.Logf("%d examples were read", strings.Count(calls.String(), "\n"))
}
