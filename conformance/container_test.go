//go:build linux && container

package conformance_test

import (
	"bufio"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// output runs a program in the top folder of the checkout and returns what it printed.
func output(t *testing.T, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = harness.Root(t), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func decodeJSON(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
}

func TestContainerComposeFile(t *testing.T) {
	compose := harness.Tool(t, "docker-compose")
	if got := output(t, compose, "config", "--services"); got != "registry" {
		t.Errorf("without a profile the services are %q, want the registry alone", got)
	}
	if got := output(t, compose, "--profile", "kafka", "config", "--services"); !slices.Contains(strings.Fields(got), "kafka") {
		t.Errorf("the kafka profile has %q, want a broker too", got)
	}
	if got := output(t, compose, "--profile", "cluster", "config", "--services"); strings.Count(got, "node-") != 3 || !strings.Contains(got, "postgres") {
		t.Errorf("the cluster profile has %q, want three nodes and their database", got)
	}
	var all struct {
		Services map[string]struct {
			Ports []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	decodeJSON(t, output(t, compose, "--profile", "*", "config", "--format", "json"), &all)
	for name, service := range all.Services {
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q, want loopback", name, port.HostIP)
			}
		}
	}
}

// buildah builds and runs images in a store of the test's own, with no engine and no pulls.
type buildah struct {
	t       *testing.T
	command []string
}

func newBuildah(t *testing.T) buildah {
	if os.Geteuid() != 0 {
		harness.Missing(t, "running an image in a chroot needs root")
	}
	dir := t.TempDir()
	// The image's user has to reach the container's files.
	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
	return buildah{t, []string{harness.Tool(t, "buildah"), "--root", dir + "/root", "--runroot", dir + "/run", "--storage-driver", "vfs"}}
}

func (b buildah) do(args ...string) string {
	b.t.Helper()
	return output(b.t, slices.Concat(b.command, args)...)
}

// build runs the Dockerfile on a stand-in for the golang image: a shell, and this machine's Go and caches.
func (b buildah) build(image, version string) {
	base, busybox := b.do("from", "scratch"), harness.Tool(b.t, "busybox")
	b.do("copy", base, busybox, "/bin/sh")
	b.do("copy", base, busybox, "/bin/mkdir")
	b.do("copy", base, "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/certs/")
	b.do("copy", base, b.t.TempDir(), "/tmp")
	b.do("config", "--env", "PATH=/goroot/bin:/bin", "--env", "GOPROXY=off", "--env", "GOMODCACHE=/gomodcache", "--env", "GOCACHE=/gocache",
		"--env", "GOFLAGS="+output(b.t, "go", "env", "GOFLAGS"), base) // The machine's flags, or its cache would not serve.
	b.do("commit", "--rm", base, "localhost/builder")

	output(b.t, "go", "mod", "download")
	args := []string{"build", "--isolation", "chroot", "--pull=never", "--format", "docker", "--tag", image,
		"--build-arg", "BUILDER=localhost/builder", "--build-arg", "VERSION=" + version}
	for _, name := range []string{"GOROOT", "GOMODCACHE", "GOCACHE"} {
		args = append(args, "--volume", output(b.t, "go", "env", name)+":/"+strings.ToLower(name))
	}
	b.do(append(args, ".")...)
}

// serve starts a command in a container, on the host's network, and returns a client and a way to kill it.
func (b buildah) serve(container string, command []string) (harness.Client, func()) {
	args := slices.Concat(b.command[1:], []string{"run", "--isolation", "chroot", "--env", "REGISTRY_LISTEN=127.0.0.1:0", container, "--"}, command)
	cmd := exec.Command(b.command[0], args...)
	cmd.Stderr = b.t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.t.Fatal(err)
	}
	stop := func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have been stopped before.
		_ = cmd.Wait()                          // buildah reports the signal as a failure.
	}
	b.t.Cleanup(stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
	if url == "" {
		b.t.Fatalf("the container printed %q (%v), want its URL", line, err)
	}
	return harness.Client{URL: url}, stop
}

func TestContainerImage(t *testing.T) {
	const image = "localhost/schema-registry"
	b := newBuildah(t)
	b.build(image, "9.8.7")

	// buildah run ignores the entry point and the health check, so they are read and then run.
	var inspected struct {
		Docker struct {
			Config struct {
				User            string
				Entrypoint, Cmd []string
				Volumes         map[string]struct{}
				Healthcheck     struct{ Test []string }
			}
		}
	}
	decodeJSON(t, b.do("inspect", "--type", "image", image), &inspected)
	config := inspected.Docker.Config
	if volumes := slices.Collect(maps.Keys(config.Volumes)); config.User != "65532:65532" || !slices.Equal(volumes, []string{"/data"}) {
		t.Errorf("the image runs as %q with the volumes %v, want 65532:65532 and /data", config.User, volumes)
	}

	container := b.do("from", "--pull=never", image)
	run := []string{"run", "--isolation", "chroot", container, "--"}
	if got := b.do(slices.Concat(run, config.Entrypoint, []string{"version"})...); !strings.Contains(got, "9.8.7") {
		t.Errorf("version = %q, want the one given to the build", got)
	}

	serve := slices.Concat(config.Entrypoint, config.Cmd)
	registry, stop := b.serve(container, serve)
	b.do(slices.Concat(run, config.Healthcheck.Test[1:], []string{"--url", registry.URL})...)
	registered := registry.Register(t, "orders-value", harness.Schema{Text: `"string"`})
	stop()

	registry, _ = b.serve(container, serve)
	if got := registry.Latest(t, "orders-value"); got.ID != registered.ID || got.Text != `"string"` {
		t.Errorf("after a restart the subject holds %+v, want %+v", got, registered)
	}
}
