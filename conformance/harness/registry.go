package harness

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Registry is a "registry serve" process that belongs to one test.
// Call its methods from that test's goroutine; the embedded Client is for any goroutine.
type Registry struct {
	Client
	// Data is the data folder.
	Data string
	// Flags are passed to serve after --listen and --data. A change counts from the next Restart.
	Flags []string
	// Env holds further variables, as NAME=VALUE. A change counts from the next Restart.
	Env []string
	// Binary is the program to run, if not the checkout's. A change counts from the next Restart.
	Binary string

	t       testing.TB
	address string
	stderr  output
	cmd     *exec.Cmd     // nil while stopped
	exited  chan struct{} // closed once cmd has been waited for
}

// Start serves an empty registry on a free loopback port, and returns once it listens.
func Start(t testing.TB, flags ...string) *Registry {
	t.Helper()
	return StartIn(t, t.TempDir(), flags...)
}

// StartIn is Start on a given data folder.
func StartIn(t testing.TB, data string, flags ...string) *Registry {
	t.Helper()
	return start(t, &Registry{Data: data, Flags: flags})
}

// StartWith is Start with variables, as NAME=VALUE.
func StartWith(t testing.TB, env []string, flags ...string) *Registry {
	t.Helper()
	return start(t, &Registry{Data: t.TempDir(), Flags: flags, Env: env})
}

// StartBinary is Start with another program, such as the [Release].
func StartBinary(t testing.TB, binary string, flags ...string) *Registry {
	t.Helper()
	return start(t, &Registry{Data: t.TempDir(), Flags: flags, Binary: binary})
}

func start(t testing.TB, r *Registry) *Registry {
	t.Helper()
	r.t = t
	r.address = "127.0.0.1:0"
	t.Cleanup(func() {
		r.Kill()
		const maxShown = 8 << 10
		log := r.Log()
		if t.Failed() && log != "" {
			tail := log[max(0, len(log)-maxShown):]
			t.Logf("log of %s:\n%s", r.URL, tail)
		}
	})
	r.Restart()
	return r
}

// Restart kills the process if it runs, and starts another on the same folder and the same port,
// so that the clients of the old one reach it.
func (r *Registry) Restart() {
	r.t.Helper()
	r.Kill()
	// Until the new process has it, another test's connection may borrow the port for a moment.
	for attempt := 1; !r.launch(); attempt++ {
		firstStart := r.URL == "" // It takes any free port, so a retry would not help.
		if firstStart || attempt == 20 {
			r.t.Fatal("registry serve exited before it listened")
		}
		time.Sleep(100 * time.Millisecond)
	}
}

var announcement = regexp.MustCompile(`https?://([^\s/]+:\d+)`)

// launch starts the process, waits until it prints its URL, and reports false if it exits
// first.
func (r *Registry) launch() bool {
	r.t.Helper()
	args := append([]string{"serve", "--listen", r.address, "--data", r.Data}, r.Flags...)
	stdout := &output{line: make(chan struct{})}
	exited := make(chan struct{})
	cmd := command(context.Background(), cmp.Or(r.Binary, Binary(r.t)), args)
	cmd.Env = append(cmd.Env, r.Env...)
	cmd.Stdout = stdout
	cmd.Stderr = &r.stderr
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // The outcome is read from ProcessState.
		close(exited)
	}()
	r.cmd = cmd
	r.exited = exited

	select {
	case <-exited:
		r.cmd = nil
		return false
	case <-time.After(patience):
	case <-stdout.line:
	}
	match := announcement.FindStringSubmatch(stdout.String())
	if match == nil {
		r.t.Fatalf("registry serve did not print its URL: %q", stdout)
	}
	if r.URL == "" {
		r.URL = match[0]
		r.address = match[1]
	}
	return true
}

// Kill ends the process as a crash would. It does nothing to a stopped registry.
func (r *Registry) Kill() {
	r.t.Helper()
	if r.cmd == nil {
		return
	}
	select {
	case <-r.exited:
		r.t.Errorf("the registry ended by itself: %v", r.cmd.ProcessState)
	default:
		_ = r.cmd.Process.Kill() // It can only fail if the process has just ended.
		<-r.exited
		if strings.Contains(r.Log(), "WARNING: DATA RACE") {
			r.t.Error("the registry reported a data race")
		}
	}
	r.cmd = nil
}

// Stop asks the process to drain, and fails the test unless it then exits with 0.
func (r *Registry) Stop() {
	r.t.Helper()
	r.Signal(syscall.SIGTERM)
	if code := r.Wait(); code != 0 {
		r.t.Errorf("the registry exited with %d after SIGTERM, want 0", code)
	}
}

// Wait returns the exit code of a process that is expected to end.
func (r *Registry) Wait() int {
	r.t.Helper()
	select {
	case <-r.exited:
	case <-time.After(patience):
		r.t.Fatal("the registry did not exit")
	}
	code := r.cmd.ProcessState.ExitCode()
	r.cmd = nil
	return code
}

// Signal sends the running process a signal, for example to freeze it.
func (r *Registry) Signal(signal os.Signal) {
	r.t.Helper()
	if err := r.cmd.Process.Signal(signal); err != nil {
		r.t.Fatalf("sending %v to the registry: %v", signal, err)
	}
}

// PID returns the id of the running process.
func (r *Registry) PID() int { return r.cmd.Process.Pid }

// Log returns what this registry's processes have written to standard error so far.
func (r *Registry) Log() string { return r.stderr.String() }

// output collects a stream that can be read while the process writes it.
type output struct {
	line chan struct{} // if not nil, closed at the end of the first line

	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	endsFirstLine := o.line != nil && bytes.ContainsRune(p, '\n') && !bytes.ContainsRune(o.text.Bytes(), '\n')
	if endsFirstLine {
		close(o.line)
	}
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
