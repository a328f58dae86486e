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

func withLab(ctx context.Context, o options, measure func(context.Context, *lab) error) error {
	dir, err := os.MkdirTemp("", "registry-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if o.binary == "" && o.url == "" {
		o.binary = filepath.Join(dir, "registry")
		build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", o.binary, "github.com/schemaregistry/schema-registry/cmd/registry")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building the registry: %w", err)
		}
	}
	return measure(ctx, &lab{o, dir})
}

// target is one server, or the nodes of one.
type target struct {
	urls  []string
	pids  []int
	login string // user:secret
	owned []*exec.Cmd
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
	t.urls, t.pids, t.owned = append(t.urls, announcedURL.FindString(line)), append(t.pids, cmd.Process.Pid), append(t.owned, cmd)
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
		if err := t.add(exec.CommandContext(ctx, l.binary, append([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, flags...)...)); err != nil {
			t.stop()
			return nil, err
		}
		for began := time.Now(); ; time.Sleep(time.Millisecond) {
			_, err := t.fetch(ctx, len(t.urls)-1, get("/health/ready"))
			if err == nil {
				break
			}
			if time.Since(began) > 30*time.Second {
				t.stop()
				return nil, err
			}
		}
	}
	return t, nil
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
	if err := os.WriteFile(path, fmt.Appendf(nil, "users:\n%sgrants: [{users: [bench], allow: [admin], subjects: ['*']}]\n", entry), 0o600); err != nil {
		return nil, err
	}
	t, err := l.serve(ctx, []string{"login"}, "--access-file", path)
	if err == nil {
		t.login = "bench:secret"
	}
	return t, err
}

func startBaseline(ctx context.Context, answer []byte, login string) (*target, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	t, cmd := &target{login: login}, exec.CommandContext(ctx, self, "-baseline")
	cmd.Stdin = bytes.NewReader(answer)
	return t, t.add(cmd)
}

// cpu is the user and system time of the target's processes so far.
func (t *target) cpu() (total time.Duration) {
	const tick, userField = 10 * time.Millisecond, 11 // counted after the command's name
	for _, pid := range t.pids {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		for _, field := range fields[min(userField, len(fields)):min(userField+2, len(fields))] {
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
