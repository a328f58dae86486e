package files

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// Proposal is a new schema to check against older files, without a registry.
type Proposal struct {
	// File has been read but not linked.
	File *File
	// OldPaths names the earlier versions, oldest first.
	OldPaths []string
	// Settings and Policy stand for those of a subject.
	Settings  model.Config
	Policy    model.Policy
	Rules     *model.RuleSet
	Normalize bool
}

// Check gives the verdict of a registry whose subject held the old files.
func (l Loader) Check(ctx context.Context, p Proposal) (check.Report, error) {
	file := p.File
	if err := l.linkNewest(file, p.OldPaths); err != nil {
		return check.Report{}, err
	}
	content := model.Content{Type: file.Format.Name(), Text: file.Text, RuleSet: p.Rules}
	parsing := check.ParsingFor(p.Settings, p.Normalize)
	proposal, err := check.Propose(ctx, file.Format, content, file.Source().Imports, parsing)
	if err != nil {
		return check.Report{}, file.Locate(err)
	}

	source := History{Settings: p.Settings, Policy: p.Policy}
	var shared []string
	names := map[int]string{}
	for i, path := range p.OldPaths {
		oldFile, err := l.read(path, file)
		if err != nil {
			return check.Report{}, err
		}
		old, err := l.Parse(ctx, oldFile, file)
		if err != nil {
			return check.Report{}, err
		}
		if absolute(filepath.Dir(oldFile.Path)) != absolute(filepath.Dir(file.Path)) {
			shared = append(shared, SharedImports(oldFile, file)...)
		}
		source.Old = append(source.Old, Old{Schema: old})
		names[i+1] = fmt.Sprintf("version %d (%s)", i+1, filepath.ToSlash(path))
	}

	verdict, err := check.Judge(ctx, source, proposal, 0)
	if err != nil {
		return check.Report{}, err
	}
	report := verdict.Report(ctx, check.Options{Names: names})
	if len(p.OldPaths) == 0 {
		report.Notes = append(report.Notes, "There is nothing to compare with. Name the old file first, or give --subject.")
	}
	if len(shared) > 0 {
		report.Notes = append(report.Notes, SharedNote(shared))
	}
	return report, ctx.Err()
}

// SharedImports lists the paths of the very same files that two versions of a schema import.
func SharedImports(old, newer *File) []string {
	ofNewer := map[string]bool{}
	for _, path := range newer.ImportedPaths() {
		ofNewer[filepath.Clean(path)] = true
	}
	return slices.DeleteFunc(old.ImportedPaths(), func(path string) bool { return !ofNewer[filepath.Clean(path)] })
}

// SharedNote says that a check cannot see a change in files that both versions import.
func SharedNote(paths []string) string {
	return fmt.Sprintf("The old and the new version import the same copy of %s, so a change there is not seen.", ListPaths(paths))
}

// ListPaths names the first few of some paths for a message, sorted and each once.
func ListPaths(paths []string) string {
	const most = 5
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if len(paths) > most+1 {
		paths = append(paths[:most], fmt.Sprintf("%d more", len(paths)-most))
	}
	return filepath.ToSlash(phrase.List(paths, "and"))
}
