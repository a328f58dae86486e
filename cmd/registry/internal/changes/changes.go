// Package changes checks one tree of schema files against an earlier one, without a registry.
//
// Each side resolves imports in its own tree. A schema is judged if its text differs, or that of
// anything it imports, and it gets the verdict of a registry whose subject held the earlier file.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// Kind says how a schema differs between the trees.
type Kind string

// The kinds of change.
const (
	Changed Kind = "changed"
	// Moved is a schema in a file of another name, which may have been edited too.
	Moved Kind = "moved"
	Added Kind = "added"
	// Deleted breaks nothing by itself, since a registry keeps the subject.
	Deleted Kind = "deleted"
	// Repaired is a schema whose earlier file is invalid, so that there is nothing to compare with.
	Repaired Kind = "repaired"
	// Dependant is a schema of which only the imports have changed.
	Dependant Kind = "dependant"
	// ContractChanged is a schema of which only the manifest's examples, metadata or rules have changed.
	ContractChanged Kind = "contract changed"
)

// Change is one schema that differs between the trees.
type Change struct {
	Kind Kind `json:"change"`
	// File is the path, followed by "#" and a type's name where a file declares types by name.
	File string `json:"file"`
	// From is the earlier file, if that is another one.
	From string `json:"from,omitempty"`
	// Subject is set if a manifest lists the file.
	Subject string `json:"subject,omitempty"`
	// Follows lists the changed files that the schema imports.
	Follows []string `json:"follows,omitempty"`
	// Report is nil for a deleted schema.
	Report *check.Report `json:"report,omitzero"`
	// Digest is what the manifest's accept entry needs to let a refused subject pass.
	Digest string `json:"digest,omitempty"`

	// Shown is Report without what an earlier change has shown already.
	Shown check.Report `json:"-"`
	// Schema is nil for a deleted schema.
	Schema *files.File `json:"-"`

	// own holds the remarks that the schema would have even if its imports had not changed.
	own map[cause]bool
	// Report was made from pair, at the level detail.
	pair   pair
	detail Detail
}

// Result is what `registry check` says about two trees.
type Result struct {
	// Compatible is false if any schema is refused, or could not be checked. An accepted break is not refused.
	Compatible bool `json:"compatible"`
	// Changes has each schema after those that it imports.
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"`
	// Errors has the text of each of Faults.
	Errors []string `json:"errors,omitempty"`
	Notes  []string `json:"notes,omitempty"`

	// Faults says why some changed schemas could not be checked. It is nil or [files.Errors].
	Faults error `json:"-"`
}

// Settings stand for those of a subject, wherever a manifest gives none.
type Settings struct {
	Config    model.Config
	Policy    model.Policy
	Rules     *model.RuleSet
	Normalize bool
	// DefaultLevel applies where neither Config nor a manifest has a level.
	DefaultLevel compat.Level
}

// InForce is the config, with the default level if it has none.
func (s Settings) InForce() model.Config {
	config := s.Config
	config.Level = cmp.Or(config.Level, s.DefaultLevel)
	return config
}

// Check judges every schema that differs between two trees. It takes settings from the
// manifest at the top of the newer tree, if there is one.
//
// least is the detail of the refused dependants that show nothing. All other reports are [Full].
func Check(ctx context.Context, oldTree, newTree *files.Tree, defaults Settings, least Detail) (*Result, error) {
	c := &comparison{old: &side{Tree: oldTree}, newer: &side{Tree: newTree}, defaults: defaults}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	pairs := slices.DeleteFunc(c.pairs(), c.skipUnchanged)

	changes := make([]Change, len(pairs))
	faults := make([]error, len(pairs))
	var judges errgroup.Group
	judges.SetLimit(files.Parallelism())
	for i, p := range pairs {
		judges.Go(func() error {
			changes[i], faults[i] = c.judge(ctx, p, least)
			return ctx.Err()
		})
	}
	if err := judges.Wait(); err != nil {
		return nil, err
	}

	result := &Result{Unchanged: c.unchanged, Faults: files.Join(slices.Concat(c.newlyInvalid(), faults)...)}
	for i, change := range changes {
		if faults[i] == nil {
			result.Changes = append(result.Changes, change)
		}
	}
	if all, ok := result.Faults.(files.Errors); ok { //nolint:errorlint // Join wraps nothing.
		for _, fault := range all {
			result.Errors = append(result.Errors, fault.Error())
		}
	}
	if err := c.foldAndDetail(ctx, result.Changes); err != nil {
		return nil, err
	}
	result.Compatible = result.Faults == nil && !slices.ContainsFunc(result.Changes, Change.Refused)
	result.Notes = c.notes(pairs)
	return result, nil
}

// comparison is the state of one [Check].
type comparison struct {
	old, newer *side
	defaults   Settings

	unchanged int
	// unsound lists the paths of the files that are faulty in the same way on both sides.
	unsound []string
	// oldManifestErr says why the old manifest cannot be read.
	oldManifestErr error
}

// prepare reads the manifests and links both trees.
func (c *comparison) prepare() error {
	if err := c.newer.readManifest(); err != nil {
		return err
	}
	c.oldManifestErr = c.old.readManifest()
	c.old.link()
	c.newer.link()
	// An edit can make a schema look like something else. Its file is then still compared.
	if c.newer.adopt(c.old) {
		c.newer.link()
	}
	if c.old.adopt(c.newer) {
		c.old.link()
	}
	for _, s := range []*side{c.newer, c.old} {
		if len(s.schemas) == 0 && len(s.invalid()) == 0 {
			const advice = "there is no schema under %s, so nothing can be compared; name the right folder, or list the files in a %s"
			return fmt.Errorf(advice, s.Title(), manifest.FileName)
		}
	}
	return nil
}

// Refused reports whether a registry would refuse the schema.
func (c Change) Refused() bool { return c.Report != nil && !c.Report.Compatible && !c.Report.Accepted }

// Silent reports whether a change shows no finding, warning or note.
func (c Change) Silent() bool {
	return len(c.Shown.Findings)+len(c.Shown.Warnings)+len(c.Shown.Notes) == 0
}

// Warned reports whether any schema has a warning.
func (r *Result) Warned() bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Report != nil && len(c.Report.Warnings) > 0 })
}

// Summary is the result in one line, such as "compatible: 2 changed, 1 added, 40 unchanged".
func (r *Result) Summary() string {
	kinds := map[Kind]int{}
	refused := 0
	accepted := 0
	for _, c := range r.Changes {
		kinds[c.Kind]++
		if c.Refused() {
			refused++
		}
		if c.Report != nil && c.Report.Accepted {
			accepted++
		}
	}
	var counts []string
	for _, kind := range []Kind{Changed, ContractChanged, Moved, Added, Deleted, Repaired} {
		if kinds[kind] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", kinds[kind], kind))
		}
	}
	if kinds[Dependant] > 0 {
		counts = append(counts, phrase.Count(kinds[Dependant], "dependant"))
	}
	counts = append(counts, fmt.Sprintf("%d unchanged", r.Unchanged))

	verdict := "compatible"
	switch {
	case r.Faults != nil:
		verdict = "not checked in full"
	case refused > 0:
		verdict = fmt.Sprintf("incompatible (%s)", phrase.Count(refused, "schema"))
	case accepted > 0:
		verdict = fmt.Sprintf("accepted (%s)", phrase.Count(accepted, "deliberate break"))
	}
	return verdict + ": " + strings.Join(counts, ", ")
}
