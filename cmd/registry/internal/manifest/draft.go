package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
)

// The reasons for which a draft does not list a schema.
const (
	excluded files.Reason = "--exclude names it"
	testData files.Reason = "it is test data"
	vendored files.Reason = "it is vendored, and becomes a subject only if it is imported"
	unsound  files.Reason = "a registry would refuse it"
)

// Drafted is a manifest for a folder.
type Drafted struct {
	Text string
	// Subjects counts those of the manifest, with the imported ones.
	Subjects int
	LeftOut  []files.Omission
}

// Draft makes a short manifest that lists the valid schemas of a folder, and loads it to be sure of that.
// It fails if imports must be vendored first, since leaving out all that needs them would help nobody.
func Draft(ctx context.Context, folder files.Folder, exclude []string) (Drafted, error) {
	for _, glob := range exclude {
		if !doublestar.ValidatePattern(glob) {
			return Drafted{}, fmt.Errorf("%.300q is no valid glob; close its brackets, or put a backslash before them", glob)
		}
	}
	tree, err := files.ReadTree(folder)
	if err != nil {
		return Drafted{}, err
	}
	d := &drafter{loader: loader{folder: folder}, exclude: exclude, wanted: map[string][]*files.File{}}
	if err := d.choose(ctx, tree); err != nil {
		return Drafted{}, err
	}
	drafted := Drafted{LeftOut: append(tree.LeftOut(), d.leftOut...)}
	if len(d.wanted) == 0 {
		return drafted, fmt.Errorf("there is no valid schema in %s; name the folder that has them", folder.Title())
	}
	doc := document{Include: d.includeRoots(tree)}
	entries, err := d.entries()
	if err != nil {
		return drafted, err
	}
	doc.Subjects = &entries
	text, err := render(doc)
	if err != nil {
		return drafted, err
	}
	drafted.Text = draftHeader + text
	loaded, err := loadText(folder.Path(FileName), drafted.Text)
	if err != nil {
		return drafted, fmt.Errorf("no manifest that fits was found; leave out the files at fault with --exclude: %w", err)
	}
	drafted.Subjects = len(loaded.Subjects)
	return drafted, nil
}

const draftHeader = `# Each schema that a glob matches is a subject. Check the names before the first apply:
# a topic's serializer looks for TOPIC-value, which a name such as "{stem}-value" gives.
`

type drafter struct {
	loader
	exclude []string
	// wanted holds the schemas to list, by their file's name in the folder.
	wanted  map[string][]*files.File
	leftOut []files.Omission
}

// choose sorts a tree's schemas into those to list and those to leave out.
func (d *drafter) choose(ctx context.Context, tree *files.Tree) error {
	_, _ = tree.Link() // Each schema tells its own faults.
	byName := map[string][]*files.File{}
	for _, schema := range tree.Schemas() {
		name := d.folder.Name(schema.Path)
		byName[name] = append(byName[name], schema)
	}
	var missing []error
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		schemas := subjectsOf(byName[name])
		omission := files.Omission{Path: schemas[0].Path, Reason: d.reasonNotToList(name)}
		if omission.Reason == "" {
			omission.Err = firstFault(ctx, schemas)
		}
		if faults, ok := errors.AsType[files.Errors](omission.Err); ok && faults.NeedsVendoring() {
			missing = append(missing, faults)
		}
		if omission.Err != nil {
			omission.Reason = unsound
		}
		if omission.Reason == "" {
			d.wanted[name] = schemas
		} else {
			d.leftOut = append(d.leftOut, omission)
		}
	}
	return cmp.Or(ctx.Err(), files.Join(missing...))
}

func (d *drafter) reasonNotToList(name string) files.Reason {
	under := func(globs ...string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			glob = path.Clean(glob)
			return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
		})
	}
	switch {
	case under(d.exclude...):
		return excluded
	case under("**/testdata", "**/src/test"):
		return testData
	case under("vendor", "**/third_party", "**/third-party", "proto*/vendor"):
		return vendored
	default:
		return ""
	}
}

// firstFault says why a registry would not take some linked schemas, or returns nil.
func firstFault(ctx context.Context, schemas []*files.File) error {
	for _, schema := range schemas {
		if err := schema.Unlinked(); err != nil {
			return err
		}
		if _, err := schema.Parse(ctx, false); err != nil {
			return err
		}
	}
	return nil
}

// includeRoots lists the roots that hold a listed schema, and those at which an import path starts.
func (d *drafter) includeRoots(tree *files.Tree) []string {
	used := map[string]bool{}
	roots := tree.Roots()
	for name, schemas := range d.wanted {
		for _, root := range roots {
			if dir := d.folder.Name(root.Dir); strings.HasPrefix(name, dir+"/") {
				used[dir] = true
			}
		}
		if schemas[0].Naming() != compat.ImportPaths {
			continue
		}
		for _, r := range schemas[0].Closure() {
			dir, ok := strings.CutSuffix(d.folder.Name(r.File.Path), "/"+r.Name)
			if ok && dir != path.Dir(name) {
				used[dir] = true
			}
		}
	}
	names := slices.Sorted(maps.Keys(used))
	for _, name := range names {
		d.roots = append(d.roots, d.folder.Path(name))
	}
	return names
}

// entries covers the wanted files of each format and extension with as few lines as it can.
func (d *drafter) entries() ([]entry, error) {
	type kind struct{ format, extension string }
	byKind := map[kind][]string{}
	var kinds []kind
	for _, name := range slices.Sorted(maps.Keys(d.wanted)) {
		k := kind{format: d.wanted[name][0].Format.Name(), extension: path.Ext(name)}
		if files.FormatOf(name) == nil {
			k.extension = ""
		}
		if byKind[k] == nil {
			kinds = append(kinds, k)
		}
		byKind[k] = append(byKind[k], name)
	}
	var entries []entry
	taken := map[string]bool{}
	for _, k := range kinds {
		suffix := "*" + escapeGlob(k.extension)
		matched, err := matchWithLinks(d.folder.FS, "**/"+suffix, nil)
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(matched, func(name string) bool {
			_, isWanted := slices.BinarySearch(byKind[k], name)
			return isWanted
		})
		template := d.template(byKind[k], taken)
		for _, e := range cover(byKind[k], others, suffix) {
			e.Name = template
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// template picks the plainest one that gives each schema of some files a name that is not taken, and takes those names.
func (d *drafter) template(names []string, taken map[string]bool) string {
	const longest = "{file}/{type}"
	templates := []string{"{path}", "{file}"}
	if d.wanted[names[0]][0].Naming() == compat.TypeNames {
		templates = []string{"{type}", "{dir}/{type}", "{file}"}
	}
	for _, template := range templates {
		subjects := map[string]bool{}
		distinct := true
		for _, name := range names {
			for _, schema := range d.wanted[name] {
				subject, err := d.placeOf(schema).subjectName(template)
				distinct = distinct && err == nil && !subjects[subject] && !taken[subject]
				subjects[subject] = true
			}
		}
		if distinct {
			maps.Copy(taken, subjects)
			return template
		}
	}
	return longest
}
