package storage_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/storage"
)

// This example backs up a data folder, restores the backup into a second folder,
// and reads the history of the copy.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// Open creates this folder, empty. A real program names a stopped registry's folder.
	store, err := storage.Open(filepath.Join(dir, "data"), storage.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	backup, err := os.Create(filepath.Join(dir, "registry.backup"))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := store.Backup(ctx, backup); err != nil {
		log.Fatal(err)
	}
	if err := backup.Close(); err != nil {
		log.Fatal(err)
	}

	copyDir := filepath.Join(dir, "copy")
	options := storage.RestoreOptions{Actor: "operator", SkipIDs: new(int32(1000))}
	if _, err := storage.Restore(ctx, backup.Name(), copyDir, options); err != nil {
		log.Fatal(err)
	}

	restored, err := storage.Open(copyDir, storage.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer restored.Close()
	fmt.Println("same registry:", restored.ID() == store.ID())

	err = restored.View(ctx, func(snapshot *storage.Snapshot) error {
		for revision := uint64(1); revision <= snapshot.Revision(); revision++ {
			change, _ := snapshot.Change(revision)
			fmt.Printf("%d %s by %s: %s\n", revision, change.Action, change.Actor, change.Message)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// same registry: true
	// 1 restore by operator: Restored at revision 0; every context skips 1000 ids.
}
