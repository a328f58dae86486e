package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// lab is a scratch folder and the binary under test.
type lab struct {
	options
	dir string
}

// withLab calls measure with a temporary lab. It builds the registry unless the options
// name a binary or a URL.
func withLab(ctx context.Context, o options, measure func(context.Context, *lab) error) error {
	dir, err := os.MkdirTemp("", "registry-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if o.binary == "" && o.url == "" {
		o.binary = filepath.Join(dir, "registry")
		const command = "github.com/schemaregistry/schema-registry/cmd/registry"
		build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", o.binary, command)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building the registry: %w", err)
		}
	}
	return measure(ctx, &lab{options: o, dir: dir})
}

// target is the server under test: one process, or the nodes of a cluster.
type target struct {
	urls  []string
	pids  []int
	login string      // user:secret
	owned []*exec.Cmd // the processes that the benchmark started, and so has to stop
	// isBaseline is set for a server that answers 200 even with the body of a refusal.
	isBaseline bool
}

var announcedURL = regexp.MustCompile(`http://\S+`)

// add starts a node, which names its URL on its first line.
func (t *target) add(cmd *exec.Cmd) error {
	var log bytes.Buffer
	cmd.Stderr = &log
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("%s did not start (%w): %s", cmd.Path, cmd.Wait(), &log)
	}
	t.urls = append(t.urls, announcedURL.FindString(line))
	t.pids = append(t.pids, cmd.Process.Pid)
	t.owned = append(t.owned, cmd)
	return nil
}

func (t *target) stop() {
	for _, cmd := range t.owned {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

// serve starts a node on each data folder, and waits until all are ready.
func (l *lab) serve(ctx context.Context, folders []string, flags ...string) (*target, error) {
	t := &target{}
	for _, data := range folders {
		if !filepath.IsAbs(data) {
			data = filepath.Join(l.dir, data)
		}
		args := append([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, flags...)
		err := t.add(exec.CommandContext(ctx, l.binary, args...))
		if err == nil {
			err = t.awaitReady(ctx, len(t.urls)-1)
		}
		if err != nil {
			t.stop()
			return nil, err
		}
	}
	return t, nil
}

// awaitReady waits until a node is ready. It polls often, because -scale reports how long that takes.
func (t *target) awaitReady(ctx context.Context, node int) error {
	deadline := time.Now().Add(30 * time.Second)
	for {
		_, err := t.fetch(ctx, node, get("/health/ready"))
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}

// serveWithLogin starts a registry whose one user has a bcrypt password.
func (l *lab) serveWithLogin(ctx context.Context) (*target, error) {
	hash := exec.CommandContext(ctx, l.binary, "credentials", "bench", "--password-stdin")
	hash.Stdin = strings.NewReader("secret")
	entry, err := hash.Output()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(l.dir, "access.yaml")
	access := fmt.Appendf(nil, "users:\n%sgrants: [{users: [bench], allow: [admin], subjects: ['*']}]\n", entry)
	if err := os.WriteFile(path, access, 0o600); err != nil {
		return nil, err
	}
	t, err := l.serve(ctx, []string{"login"}, "--access-file", path)
	if err == nil {
		t.login = "bench:secret"
	}
	return t, err
}

// startBaseline runs this same program as a baseline server that always gives one answer.
func startBaseline(ctx context.Context, answer []byte, login string) (*target, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	t := &target{login: login, isBaseline: true}
	cmd := exec.CommandContext(ctx, self, "-baseline")
	cmd.Stdin = bytes.NewReader(answer)
	return t, t.add(cmd)
}

// cpu is the user and system time of the target's processes so far.
func (t *target) cpu() (total time.Duration) {
	const (
		tick = 10 * time.Millisecond
		// utimeField is the index of the user time in /proc/PID/stat, counted after the
		// command's name, which may contain spaces. The system time follows it.
		utimeField = 11
	)
	for _, pid := range t.pids {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		fields := strings.Fields(string(afterName))
		if len(fields) < utimeField+2 {
			continue // There is no such process, or no /proc.
		}
		for _, field := range fields[utimeField : utimeField+2] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// memory is a line of the first process's status, such as RssAnon, in MiB.
func (t *target) memory(name string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", t.pids[0]))
	var kibibytes float64
	if _, line, ok := strings.Cut(string(status), name+":"); ok {
		_, _ = fmt.Sscan(line, &kibibytes)
	}
	return kibibytes / 1024
}
