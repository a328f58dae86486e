package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

var (
	// ErrClusterMember means that the folder is a replica and was opened without
	// its log. It takes no writes, since it would hand out its cluster's ids.
	ErrClusterMember = errors.New("the data folder belongs to a cluster")
	// ErrUnfinishedRestore means that a restore into the folder was cut off.
	ErrUnfinishedRestore = errors.New("a restore into the folder did not finish")
)

// mark is a marker file beside the database that records a fact about the folder. It is
// not in the database, so that an operator can override it by deleting it.
type mark struct {
	name    string
	meaning error
}

var (
	memberMark    = mark{name: "cluster-member", meaning: ErrClusterMember}
	restoringMark = mark{name: "restore-unfinished", meaning: ErrUnfinishedRestore}
)

// check returns the mark's error if the folder has the marker file, and otherwise nil.
func (m mark) check(dir string) error {
	path := filepath.Join(dir, m.name)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%w, as %s says", m.meaning, path)
	}
	return nil
}

// set creates the marker file durably, unless it exists.
func (m mark) set(dir string) error {
	if m.check(dir) != nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, m.name), []byte(m.meaning.Error()+"\n"), 0o600); err != nil {
		return err
	}
	return syncDir(dir)
}

// clear removes the marker file. A failure is ignored: a leftover marker loses no
// data, and the error that it causes names the file.
func (m mark) clear(dir string) {
	_ = os.Remove(filepath.Join(dir, m.name))
}
