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

// mark is a file beside the database that says what the folder is for. It is not
// in the database, so that an operator can overrule it by deleting it.
type mark struct {
	name    string
	meaning error
}

var (
	memberMark    = mark{"cluster-member", ErrClusterMember}
	restoringMark = mark{"restore-unfinished", ErrUnfinishedRestore}
)

// check gives the mark's meaning if the folder has it.
func (m mark) check(dir string) error {
	path := filepath.Join(dir, m.name)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%w, as %s says", m.meaning, path)
	}
	return nil
}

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

func (m mark) clear(dir string) {
	_ = os.Remove(filepath.Join(dir, m.name)) // One that stays only asks for a second look.
}
