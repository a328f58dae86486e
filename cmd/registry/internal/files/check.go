package files

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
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
	if err := l.link(file, file); err != nil {
		return check.Report{}, err
	}
	content := model.Content{Type: file.Format.Name(), Text: file.Text, RuleSet: p.Rules}
	parsing := check.ParsingFor(p.Settings, p.Normalize)
	proposal, err := check.Propose(ctx, file.Format, content, file.Source().Imports, parsing)
	if err != nil {
		return check.Report{}, file.Locate(err)
	}

	source := History{Settings: p.Settings, Policy: p.Policy}
	names := map[int]string{}
	for i, path := range p.OldPaths {
		old, err := l.ReadOld(ctx, path, file)
		if err != nil {
			return check.Report{}, err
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
	return report, ctx.Err()
}
