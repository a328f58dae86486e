//go:build linux && container

package conformance_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// TestInstallFromTheReadme pastes the README's blocks into two shells, with no binary installed.
// Only the port and the data folder are the test's own.
func TestInstallFromTheReadme(t *testing.T) {
	root := harness.Root(t)
	var blocks []string
	for _, block := range shellBlock.FindAllStringSubmatch(pages(t)[filepath.Join(root, "README.md")], -1) {
		if block[1] == "" || block[1] == "conformance/readme_test.go" {
			blocks = append(blocks, block[2])
		}
	}
	if strings.Count(blocks[0], "\n") != 1 {
		t.Fatalf("the server keeps its terminal, so its block can have only one line:\n%s", blocks[0])
	}
	address := "127.0.0.1:" + unusedPort(t)
	shell := func(script string, env ...string) *exec.Cmd {
		cmd := exec.Command(harness.Tool(t, "bash"), "-e", "-c", strings.ReplaceAll(script, "127.0.0.1:8081", address))
		cmd.Dir = root
		cmd.Env = append(os.Environ(), env...)
		return cmd
	}

	server := shell(blocks[0], "REGISTRY_LISTEN="+address, "REGISTRY_DATA="+t.TempDir())
	server.Stderr = t.Output()
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGINT) // Ctrl-C reaches go and the server alike.
		_ = server.Wait()                                     // go reports the signal as a failure.
	})
	if greeting, err := bufio.NewReader(stdout).ReadString('\n'); !strings.Contains(greeting, address) {
		t.Fatalf("the server printed %q (%v), want its address", greeting, err)
	}

	printed := mustPass(t, shell(strings.Join(blocks[1:], ""), "REGISTRY_URL=http://"+address, "TMPDIR="+t.TempDir()))
	if !strings.Contains(printed, `"version":2`) {
		t.Errorf("the quick start registered nothing:\n%s", printed)
	}
}
