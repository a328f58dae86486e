//go:build linux && container

package conformance_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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
			Environment map[string]string
			Ports       []struct {
				HostIP    string `json:"host_ip"`
				Published string
				Target    int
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

	kafka := all.Services["kafka"]
	published := kafka.Ports[0]
	listeners, advertised := kafka.Environment["KAFKA_LISTENERS"], kafka.Environment["KAFKA_ADVERTISED_LISTENERS"]
	if !strings.Contains(listeners, fmt.Sprintf("HOST://:%d,CONTAINERS://:29092", published.Target)) ||
		advertised != "HOST://localhost:"+published.Published+",CONTAINERS://kafka:29092" {
		t.Errorf("the broker listens on %s and advertises %s, want its published port and its service's name", listeners, advertised)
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

// makeBuilder makes a stand-in for the golang image: a shell, to which build adds this machine's Go and caches.
func (b buildah) makeBuilder() {
	base, busybox := b.do("from", "scratch"), harness.Tool(b.t, "busybox")
	b.do("copy", base, busybox, "/bin/sh")
	b.do("copy", base, busybox, "/bin/mkdir")
	b.do("copy", base, "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/certs/")
	b.do("copy", base, b.t.TempDir(), "/tmp")
	b.do("config", "--env", "PATH=/goroot/bin:/bin", "--env", "GOPROXY=off", "--env", "GOMODCACHE=/gomodcache", "--env", "GOCACHE=/gocache",
		"--env", "GOFLAGS="+output(b.t, "go", "env", "GOFLAGS"), base) // The machine's flags, or its cache would not serve.
	b.do("commit", "--rm", base, "localhost/builder")
}

// fakeApt stands in for apt-get. It installs the packages that makeDebian has put aside.
const fakeApt = `#!/bin/bash
for word; do
	case $word in update | install | -*) ;; *) cp /packages/"$word"/* /bin/ || exit ;; esac
done
`

// makeDebian makes a stand-in for the Debian image out of this machine's programs. As in
// Debian, sh is not bash, and curl, wget and nc are there only once they are installed.
func (b buildah) makeDebian() {
	root := b.t.TempDir()
	install := func(from, to string) { output(b.t, "install", "-D", from, filepath.Join(root, to)) }
	for program, folder := range map[string]string{
		"bash": "bin", "cp": "bin", "grep": "bin", "ln": "bin", "rm": "bin",
		"curl": "packages/curl", "wget": "packages/wget", "nc": "packages/netcat-openbsd",
	} {
		path := harness.Tool(b.t, program)
		install(path, folder+"/"+program)
		for _, library := range regexp.MustCompile(`/\S+`).FindAllString(output(b.t, "ldd", path), -1) {
			install(library, library)
		}
	}
	install(harness.Tool(b.t, "busybox"), "bin/sh")
	install(harness.WriteFile(b.t, "apt-get", fakeApt), "bin/apt-get")
	install(harness.WriteFile(b.t, "nsswitch.conf", "hosts: files\n"), "etc/nsswitch.conf")
	base := b.do("from", "scratch")
	b.do("copy", base, root, "/")
	b.do("commit", "--rm", base, "localhost/debian")
}

// build runs the Dockerfile on the stand-ins.
func (b buildah) build(image string, flags ...string) {
	output(b.t, "go", "mod", "download")
	args := []string{"build", "--isolation", "chroot", "--pull=never", "--format", "docker", "--tag", image,
		"--build-arg", "BUILDER=localhost/builder", "--build-arg", "DEBIAN=localhost/debian"}
	args = append(args, flags...)
	for _, name := range []string{"GOROOT", "GOMODCACHE", "GOCACHE"} {
		args = append(args, "--volume", output(b.t, "go", "env", name)+":/"+strings.ToLower(name))
	}
	b.do(append(args, ".")...)
}

// run prepares a command in a container, on the host's network, with further variables.
func (b buildah) run(container string, env, command []string) *exec.Cmd {
	args := slices.Concat(b.command[1:], []string{"run", "--isolation", "chroot", "--env", "no_proxy=localhost,schema-registry"})
	for _, variable := range env {
		args = append(args, "--env", variable)
	}
	return exec.Command(b.command[0], slices.Concat(args, []string{container, "--"}, command)...)
}

// serve starts a server in a container, and returns a client and a way to kill it.
func (b buildah) serve(container string, env, command []string) (harness.Client, func()) {
	cmd := b.run(container, env, command)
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

// imageConfig is what an engine reads of an image. buildah run ignores the entry point and
// the health check, so the tests run those themselves.
type imageConfig struct {
	User            string
	Entrypoint, Cmd []string
	Env             []string
	Volumes         map[string]struct{}
	Healthcheck     struct{ Test []string }
}

func (b buildah) inspect(image string) imageConfig {
	var inspected struct{ Docker struct{ Config imageConfig } }
	decodeJSON(b.t, b.do("inspect", "--type", "image", image), &inspected)
	config := inspected.Docker.Config
	if volumes := slices.Collect(maps.Keys(config.Volumes)); config.User != "65532:65532" || !slices.Equal(volumes, []string{"/data"}) {
		b.t.Errorf("the image runs as %q with the volumes %v, want 65532:65532 and /data", config.User, volumes)
	}
	if !slices.Contains(config.Env, "REGISTRY_IMAGE_LISTEN=0.0.0.0:8081") {
		b.t.Errorf("the image's variables are %q, want it to listen on port 8081 of every interface", config.Env)
	}
	return config
}

func mustPass(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func unusedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestContainerImage(t *testing.T) {
	b := newBuildah(t)
	b.makeBuilder()
	b.makeDebian()
	t.Run("minimal", func(t *testing.T) { testMinimalImage(t, buildah{t: t, command: b.command}) })
	t.Run("shell", func(t *testing.T) { testShellImage(t, buildah{t: t, command: b.command}) })
}

func testMinimalImage(t *testing.T, b buildah) {
	const image = "localhost/schema-registry"
	b.build(image, "--build-arg", "VERSION=9.8.7")
	config := b.inspect(image)
	container := b.do("from", "--pull=never", image)
	if got := mustPass(t, b.run(container, nil, slices.Concat(config.Entrypoint, []string{"version"}))); !strings.Contains(got, "9.8.7") {
		t.Errorf("version = %q, want the one given to the build", got)
	}
	if b.run(container, nil, []string{"/bin/sh", "-c", "true"}).Run() == nil {
		t.Error("the default image has a shell")
	}

	schemas := t.TempDir()
	harness.WriteFile(t, filepath.Join(schemas, "seed.avsc"), `"int"`)
	harness.WriteFile(t, filepath.Join(schemas, "registry.yaml"), "subjects: [{name: seed, file: seed.avsc}]")
	b.do("copy", "--chmod", "755", container, schemas, "/schemas")
	env := []string{"REGISTRY_LISTEN=127.0.0.1:" + unusedPort(t), "REGISTRY_APPLY=/schemas/registry.yaml"}
	serve := slices.Concat(config.Entrypoint, config.Cmd)
	registry, stop := b.serve(container, env, serve)
	mustPass(t, b.run(container, env, config.Healthcheck.Test[1:]))
	registry.Latest(t, "seed")
	registered := registry.Register(t, "orders-value", harness.Schema{Text: `"string"`})
	stop()

	registry, _ = b.serve(container, []string{"REGISTRY_LISTEN=127.0.0.1:0"}, serve)
	if got := registry.Latest(t, "orders-value"); got.ID != registered.ID || got.Text != `"string"` {
		t.Errorf("after a restart the subject holds %+v, want %+v", got, registered)
	}
}

// confluentService is a service of testdata/confluent-services.yml.
type confluentService struct {
	Environment map[string]string
	Healthcheck struct{ Test []string }
}

// onPort moves the service to a port of the loopback address, and returns its variables and its health check.
func (s confluentService) onPort(port string) (env, check []string) {
	// Compose prints a dollar sign doubled.
	local := strings.NewReplacer("8081", port, "8085", port, "0.0.0.0", "127.0.0.1", "$$", "$")
	for name, value := range s.Environment {
		env = append(env, name+"="+local.Replace(value))
	}
	if s.Environment["SCHEMA_REGISTRY_LISTENERS"] == "" {
		env = append(env, "REGISTRY_IMAGE_LISTEN=127.0.0.1:"+port)
	}
	if s.Healthcheck.Test[0] == "CMD-SHELL" {
		check = []string{"/bin/sh", "-c"}
	}
	for _, word := range s.Healthcheck.Test[1:] {
		check = append(check, local.Replace(word))
	}
	return env, check
}

func testShellImage(t *testing.T, b buildah) {
	const image = "localhost/schema-registry:shell"
	b.build(image, "--build-arg", "VERSION=9.8.7", "--target", "shell")
	config := b.inspect(image)
	container := b.do("from", "--pull=never", "--add-host", "schema-registry:127.0.0.1", image)

	var file struct{ Services map[string]confluentService }
	compose := harness.Tool(t, "docker-compose")
	decodeJSON(t, output(t, compose, "--file", "conformance/testdata/confluent-services.yml", "config", "--format", "json"), &file)
	if len(file.Services) != 10 {
		t.Fatalf("found %d services, and docs/docker.md speaks of ten", len(file.Services))
	}
	for name, service := range file.Services {
		t.Run(name, func(t *testing.T) {
			b := buildah{t: t, command: b.command}
			env, check := service.onPort(unusedPort(t))
			if b.run(container, env, check).Run() == nil {
				t.Error("the health check passes without a server")
			}
			b.serve(container, append(env, "REGISTRY_DATA=/data/"+name), slices.Concat(config.Entrypoint, config.Cmd))
			mustPass(t, b.run(container, env, check))
			mustPass(t, b.run(container, env, config.Healthcheck.Test[1:]))
		})
	}
}
