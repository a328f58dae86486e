package server

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/backup"
)

const (
	defaultBackupInterval = time.Hour
	defaultBackupsKept    = 48
)

// Backups has a registry keep rotating backups in a folder.
type Backups struct {
	// Dir is created if need be. Without one, no backups are kept.
	Dir string
	// Every is the time between two backups; an hour by default.
	Every time.Duration
	// Keep is how many stay in the folder; 48 by default.
	Keep int
}

// prepare creates the folder, so that a bad one stops the start and not the first backup.
func (b Backups) prepare() error {
	if b.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(b.Dir, 0o700); err != nil {
		//nolint:errorlint // Wrapped, it would pass for an error of the data folder.
		return fmt.Errorf("the folder of backups cannot be used: %v; choose another with --backup-dir", err)
	}
	return nil
}

// rotation puts the defaults in place of values that are not positive.
func (b Backups) rotation() backup.Rotation {
	return backup.Rotation{
		Dir:   b.Dir,
		Every: cmp.Or(max(b.Every, 0), defaultBackupInterval),
		Keep:  cmp.Or(max(b.Keep, 0), defaultBackupsKept),
	}
}
