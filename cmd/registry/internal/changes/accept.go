package changes

import (
	"context"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// digest is the one that a plan prints for a file's proposal. A registry has no comments
// or layout in what a schema imports, so each import is printed as it would be stored.
func (c *comparison) digest(ctx context.Context, f *files.File, proposal check.Proposal) (string, error) {
	var imports []compat.Import
	for _, r := range f.Closure() {
		settings := c.settings(c.firstListing(r.File))
		parsing := check.ParsingFor(settings.Config, settings.Normalize).Lenient()
		stored, err := check.Propose(ctx, r.File.Format, model.Content{Text: r.File.Text}, r.File.Source().Imports, parsing)
		if err != nil {
			return "", inFile(r.File, err)
		}
		imports = append(imports, compat.Import{Name: r.Name, Text: stored.Text})
	}
	return proposal.DigestWith(imports), nil
}

// accept reports whether the manifest's entry, which may be nil, lets a refused schema pass.
// It says in the report what became of the entry.
func accept(report *check.Report, entry *plan.Accept, digest string) bool {
	switch {
	case entry == nil:
		return false
	case !strings.EqualFold(entry.Digest, digest):
		report.Notes = append(report.Notes, plan.StaleAcceptNote)
		return false
	}
	report.Accept()
	report.Notes = append(report.Notes, "This is a deliberate break: "+entry.Reason)
	return true
}
