//go:build unix

package storage

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner keeps a file that root has rewritten usable by the registry's user.
func copyOwner(path string, from fs.FileInfo) error {
	owner, ok := from.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, int(owner.Uid), int(owner.Gid))
}
