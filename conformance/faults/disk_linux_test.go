package faults_test

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// outlive has a registry meet a fault of its disk, for which the cause is the
// system's words, and checks it during the fault and after a restart.
func outlive(t *testing.T, registry *harness.Registry, cause string, fail func() (mend func())) {
	t.Helper()
	var l ledger
	mustWrite(t, &l, registry.Client, ":.:")
	mend := fail()
	for writes := 0; ; writes++ {
		answer, err := l.write(t, registry.Client, ":.:", "filler", 60_000)
		if answer.Status == http.StatusServiceUnavailable && strings.Contains(answer.String(), cause) {
			break
		}
		if answer.Status != http.StatusOK || writes == 500 {
			t.Fatalf("write %d gives %.300v, %v", writes, answer, err)
		}
	}
	l.auditAll(t, registry.Client)
	var versions []int
	if answer, _ := registry.Send(http.MethodGet, "/subjects/filler/versions", nil); answer.Status == http.StatusOK {
		registry.Call(t, http.MethodGet, "/subjects/filler/versions", nil, &versions)
	}
	if len(versions) != len(l.entries)-1 {
		t.Errorf("%d versions can be read, but %d were acknowledged", len(versions), len(l.entries)-1)
	}
	expect(t, registry.Client, "GET /health/live", nil, http.StatusOK, "live")
	expect(t, registry.Client, "GET /health/ready", nil, http.StatusServiceUnavailable, cause)
	expect(t, registry.Client, "GET /metrics", nil, http.StatusOK, "\nregistry_ready 0\n")
	rescued := filepath.Join(t.TempDir(), "rescued.backup")
	mustRun(t, "backup", "--url", registry.URL, rescued)
	mustRun(t, "verify", rescued)

	mend()
	expect(t, registry.Client, "PUT /config", []byte(`{"compatibility":"FULL"}`), http.StatusServiceUnavailable, "restart")
	registry.Stop()
	if strings.Count(registry.Log(), cause) != 1 {
		t.Error("the log should name the cause once")
	}
	t.Log(len(l.entries), "writes acknowledged\n", mustRun(t, "verify", "--data", registry.Data))
	registry.Restart()
	mustWrite(t, &l, registry.Client, ":.:")
	l.auditAll(t, registry.Client)
}

func TestFileSizeLimit(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t)
	limit := func(bytes uint64) {
		if err := unix.Prlimit(registry.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	outlive(t, registry, "file too large", func() func() {
		limit(1 << 20)
		return func() { limit(unix.RLIM_INFINITY) }
	})
}

// TestFullDisk runs itself again in namespaces of its own, where it may mount a
// tiny file system that nobody else sees.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	const diskVariable = "FAULTS_DISK"
	disk := os.Getenv(diskVariable)
	if disk == "" {
		self := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestFullDisk$", "-test.v")
		self.Env = append(os.Environ(), diskVariable+"="+t.TempDir(), "CONFORMANCE_BINARY="+harness.Binary(t))
		self.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		switch output, err := self.CombinedOutput(); {
		case self.ProcessState == nil, strings.Contains(string(output), "--- SKIP"):
			harness.Missing(t, "this user cannot mount a tmpfs in a namespace: %v %s", err, output)
		case err != nil:
			t.Fatalf("%s", output)
		}
		return
	}
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil {
		t.Skip(err)
	}
	outlive(t, harness.StartIn(t, disk), "no space left on device", func() func() {
		return func() {
			if err := unix.Mount("", disk, "", unix.MS_REMOUNT, "size=16m"); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// TestFailedSystemCalls has strace fail the calls of a commit: it writes its
// pages, syncs, writes its header and syncs again.
func TestFailedSystemCalls(t *testing.T) {
	for name, injection := range map[string]string{
		"a write of pages": "pwrite64:error=EIO",
		"the first sync":   "fdatasync:error=EIO",
		// By now bbolt shows the commit to readers. strace counts by the thread, so
		// now and then this hits the first sync of a later commit.
		"the last sync":    "fdatasync:error=EIO:when=2+",
		"growing the file": "ftruncate:error=EIO",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			registry := harness.Start(t)
			outlive(t, registry, "input/output error", func() func() { return inject(t, registry.PID(), injection) })
		})
	}
}

func inject(t *testing.T, pid int, injection string) (detach func()) {
	t.Helper()
	call, _, _ := strings.Cut(injection, ":")
	strace := exec.CommandContext(t.Context(), harness.Tool(t, "strace"),
		"-f", "-o", os.DevNull, "-e", "trace="+call, "-e", "inject="+injection, "-p", strconv.Itoa(pid))
	messages, err := strace.StderrPipe()
	if err == nil {
		err = strace.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(messages).ReadString('\n'); !strings.Contains(line, "attached") {
		harness.Missing(t, "strace may not attach to a process: %s", line)
	}
	return func() {
		_ = strace.Process.Signal(os.Interrupt)
		_ = strace.Wait() // It reports the interrupt.
	}
}
