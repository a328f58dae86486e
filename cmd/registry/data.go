package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/schemaregistry/schema-registry/storage"
)

// dataFolder is the flag of every command that opens the database itself.
type dataFolder struct {
	Data string `default:"${default_data}" placeholder:"DIR" help:"The folder of the database file (default: ${default})."`
}

// advise adds the folder and the next step to an error from opening it.
func (d dataFolder) advise(err error) error {
	_, fromDisk := errors.AsType[*fs.PathError](err)
	var next string
	switch {
	case errors.Is(err, storage.ErrLocked):
		next = "stop the registry that is running on it, or choose another folder with --data"
	case errors.Is(err, storage.ErrNewerFormat):
		next = "run that release, or `registry restore` a backup from before the upgrade into an empty folder"
	case errors.Is(err, storage.ErrDamaged):
		next = "keep the file, run `registry verify` on it, and `registry restore` a backup into an empty folder"
	case errors.Is(err, storage.ErrUnfinishedRestore):
		next = "run `registry restore` again, or delete that file to begin an empty registry"
	case fromDisk:
		next = "make it a folder that this user can write to, or choose another with --data"
	default:
		return err
	}
	return fmt.Errorf("cannot use %s: %w; %s", d.Data, err, next)
}

// adviseExisting is advise for a command that needs a database and does not create one.
func (d dataFolder) adviseExisting(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no database; name the registry's folder with --data", d.Data)
	}
	return d.advise(err)
}
