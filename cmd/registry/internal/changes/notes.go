package changes

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// typeMoves tells which types have left a schema for another file.
func (c *comparison) typeMoves(p pair) []string {
	if p.old == nil {
		return nil
	}
	var kept []string
	if p.newer != nil {
		kept = typesOf(p.newer)
	}
	arrivals := map[string][]string{}
	for _, name := range typesOf(p.old) {
		if slices.Contains(kept, name) {
			continue
		}
		if holders := c.gainers(name); len(holders) > 0 {
			arrivals[holders[0].Path] = append(arrivals[holders[0].Path], phrase.Clip(name, 200))
		}
	}
	var notes []string
	for _, path := range slices.Sorted(maps.Keys(arrivals)) {
		notes = append(notes, fmt.Sprintf("%s now defines %s.", filepath.ToSlash(path), files.ListPaths(arrivals[path])))
	}
	return notes
}

// notes says what the check has not looked at.
func (c *comparison) notes(judged []pair) []string {
	var notes []string
	add := func(format string, paths []string) {
		if len(paths) > 0 {
			notes = append(notes, fmt.Sprintf(format, files.ListPaths(paths)))
		}
	}
	add("Not checked, because it is invalid or lacks an import, as it did before: %s.", c.unsound)
	add("Changed, but not taken for a schema: %s. To check such a file, list it in "+manifest.FileName+".", c.changedNonSchemas())
	add("Not read, because it is a link that leads out of the folder or nowhere: %s.", c.leftOut(files.StraySymlink))

	var shared, overruled, added, deleted []string
	transitive := false
	typeMoved := false
	for _, p := range judged {
		switch {
		case p.newer == nil:
			deleted = append(deleted, p.old.Path)
		case p.old == nil:
			added = append(added, p.newer.Path)
		default:
			shared = append(shared, files.SharedImports(p.old, p.newer)...)
			typeMoved = typeMoved || len(c.typeMoves(p)) > 0
			level := c.settings(p.listing).Config.Level
			transitive = transitive || level.Transitive()
			if c.defaults.Config.Level != "" && level != c.defaults.Config.Level {
				overruled = append(overruled, p.newer.Path)
			}
		}
	}
	add(manifest.FileName+" sets another level than --level for %s.", overruled)
	if len(shared) > 0 {
		notes = append(notes, files.SharedNote(shared))
	}
	if len(added) > 0 && len(deleted) > 0 {
		notes = append(notes, "If an added file replaces a deleted one, compare the two with `registry check OLD NEW`.")
	}
	if typeMoved {
		notes = append(notes, "A type that has left its file for another is compared only through the fields that use it.")
	}
	if transitive {
		notes = append(notes, "A transitive level sees only one old version here. `registry plan` checks the whole history.")
	}
	if c.oldManifestErr != nil {
		notes = append(notes, fmt.Sprintf("Files are matched without the old manifest, which is invalid: %v.", c.oldManifestErr))
	}
	return notes
}

// leftOut lists the files of the new tree that were left out for a reason, and that have a schema's extension.
func (c *comparison) leftOut(reason files.Reason) []string {
	var paths []string
	for _, omission := range c.newer.LeftOut() {
		if omission.Reason == reason && files.FormatOf(omission.Path) != nil {
			paths = append(paths, omission.Path)
		}
	}
	return paths
}

// changedNonSchemas lists the changed files that could have been schemas by their names, as JSON and YAML can.
func (c *comparison) changedNonSchemas() []string {
	return slices.DeleteFunc(c.leftOut(files.NoSchema), func(path string) bool {
		isSettings := slices.Contains([]string{manifest.FileName, "buf.yaml", "buf.work.yaml"}, filepath.Base(path))
		return isSettings || c.sameBytes(path)
	})
}
