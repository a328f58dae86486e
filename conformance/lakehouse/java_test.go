//go:build lakehouse

package lakehouse

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// program is a Java program in testdata.
type program struct {
	// jdk is the folder with java and javac, and jars names a list in .ci/maven.
	jdk, jars     string
	source, class string
}

func defaultJDK(t *testing.T) string { return filepath.Dir(harness.Tool(t, "javac")) }

// command compiles the program, and prepares a run of it in an empty folder.
func (p program) command(t *testing.T) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	classpath := harness.Classpath(t, p.jars) + string(os.PathListSeparator) + dir
	compile := exec.CommandContext(t.Context(), filepath.Join(p.jdk, "javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC",
		"-proc:none", "-classpath", classpath, "-sourcepath", "testdata", "-d", dir, filepath.Join("testdata", p.source))
	if log, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}

	java := exec.CommandContext(t.Context(), filepath.Join(p.jdk, "java"),
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m", "-Xmx1g",
		"--add-opens=java.base/java.nio=ALL-UNNAMED", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
		"--add-opens=java.base/sun.util.calendar=ALL-UNNAMED", "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
		"-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-classpath", classpath, p.class)
	java.Dir = dir
	java.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1")
	return java
}

func logProcessorTime(t *testing.T, p program, java *exec.Cmd) {
	t.Logf("%s took %v of processor time", p.source, java.ProcessState.UserTime()+java.ProcessState.SystemTime())
}

// run runs a program that reads its standard input, and writes JSON to the file that its argument names.
func run[Output any](t *testing.T, p program, input []byte) Output {
	t.Helper()
	java := p.command(t)
	result := filepath.Join(java.Dir, "result.json")
	java.Args = append(java.Args, result)
	java.Stdin = bytes.NewReader(input)
	if log, err := java.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	logProcessorTime(t, p, java)

	text, err := os.ReadFile(result)
	if err != nil {
		t.Fatal(err)
	}
	var output Output
	if err := json.Unmarshal(text, &output); err != nil {
		t.Fatal(err)
	}
	return output
}

func encode[T any](t *testing.T, value T) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
