// Package git reads a directory as it was in a revision, by running the git program.
// It changes neither the repository nor the working tree.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Revision is a directory in a commit, as an [fs.FS]. Like the file system of an [os.Root],
// it follows no link that leads out of the directory. It is safe for concurrent use.
type Revision struct {
	// Prefix is the directory's path in its repository, with a slash at the end unless it is empty.
	Prefix string

	entries map[string]*entry

	// mu guards the conversation with cat-file, which answers one request after another.
	mu       sync.Mutex
	catFile  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

// Open lists what a directory of a working tree held in a revision, such as "main" or "HEAD~2".
// Contents are fetched when they are read. The caller must close the result.
func Open(ctx context.Context, dir, revision string) (*Revision, error) {
	prefix, err := output(ctx, dir, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("git cannot read %s: %w", dir, err)
	}
	// Of a range such as "main..HEAD", --verify takes nothing.
	tree, err := output(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("git knows no revision %.200q in %s; check the name, or fetch it if the clone is shallow", revision, dir)
	}
	listing, err := output(ctx, dir, "ls-tree", "-r", "-z", "--long", strings.TrimSpace(tree))
	if err != nil {
		return nil, fmt.Errorf("git cannot list %.200q: %w", revision, err)
	}
	r := &Revision{Prefix: strings.TrimSuffix(prefix, "\n"), entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	if err := r.list(listing); err != nil {
		return nil, err
	}

	r.catFile = command(ctx, dir, "cat-file", "--batch")
	r.requests, err = r.catFile.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := r.catFile.StdoutPipe()
	if err != nil {
		return nil, err
	}
	r.answers = bufio.NewReader(answers)
	return r, r.catFile.Start()
}

// Close ends the git process.
func (r *Revision) Close() error { return errors.Join(r.requests.Close(), r.catFile.Wait()) }

// list adds the files in the output of ls-tree, whose rows are "MODE TYPE OBJECT SIZE\tPATH".
// It leaves out submodules, whose files are in another repository.
func (r *Revision) list(listing string) error {
	for row := range strings.FieldsFuncSeq(listing, func(c rune) bool { return c == 0 }) {
		facts, path, _ := strings.Cut(row, "\t")
		fields := strings.Fields(facts)
		if len(fields) != 4 {
			return fmt.Errorf("git ls-tree printed %.200q, which is not understood", row)
		}
		if fields[1] != "blob" || !fs.ValidPath(path) || path == "." {
			continue
		}
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			return fmt.Errorf("git does not have the contents of %.200q; fetch the revision in full", path)
		}
		file := &entry{object: fields[2], size: size}
		if fields[0] == "120000" {
			file.mode = fs.ModeSymlink
		}
		r.add(path, file)
	}
	return nil
}

// blob fetches the contents of a file.
func (r *Revision) blob(file *entry) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := fmt.Fprintln(r.requests, file.object); err != nil {
		return nil, fmt.Errorf("git cat-file has ended: %w", err)
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file has ended: %w", err)
	}
	if header != fmt.Sprintf("%s blob %d\n", file.object, file.size) {
		return nil, fmt.Errorf("git cat-file answered %.200q", header)
	}
	data := make([]byte, file.size+1) // A line break follows the contents.
	if _, err := io.ReadFull(r.answers, data); err != nil {
		return nil, fmt.Errorf("git cat-file has ended: %w", err)
	}
	return data[:file.size], nil
}

// Ignored lists the untracked files and directories under a directory that git ignores, such
// as build output. The paths have slashes, and start at the directory.
func Ignored(ctx context.Context, dir string) ([]string, error) {
	listing, err := output(ctx, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, fmt.Errorf("git cannot list the ignored files in %s: %w", dir, err)
	}
	var paths []string
	for path := range strings.FieldsFuncSeq(listing, func(c rune) bool { return c == 0 }) {
		paths = append(paths, strings.TrimSuffix(path, "/"))
	}
	return paths, nil
}

// SameRepository reports whether two directories are in one working tree.
func SameRepository(ctx context.Context, a, b string) bool {
	topA, errA := output(ctx, a, "rev-parse", "--show-toplevel")
	topB, errB := output(ctx, b, "rev-parse", "--show-toplevel")
	return errA == nil && errB == nil && topA == topB
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	// A hook may run with GIT_DIR alone, which makes git take any directory for the top of the
	// working tree. Without it, git finds the same repository from dir.
	if os.Getenv("GIT_WORK_TREE") == "" {
		cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_DIR=") })
	}
	return cmd
}

// output runs git. If that fails, the error is git's own message.
func output(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		return "", errors.New(strings.TrimPrefix(string(bytes.TrimSpace(failure.Stderr)), "fatal: "))
	}
	return string(out), err
}
