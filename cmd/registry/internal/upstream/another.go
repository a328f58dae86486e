package upstream

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// askAnother gets a verdict through Confluent's routes alone.
func (c *checking) askAnother(ctx context.Context, content model.Content) (check.Report, error) {
	if number, err := c.lookUp(ctx, c.Subject, content); number != 0 || err != nil {
		return check.Report{Compatible: true, Existing: number}, err
	}
	report, completed, err := c.judgeHere(ctx, content)
	if err != nil || c.latest.Text == "" {
		return report, err
	}
	content.Metadata = completed.Metadata // A registration inherits it, and a check does not.
	theirs, err := c.theirVerdict(ctx, content)
	// Only the format's findings say who breaks. The others are not that registry's to overrule.
	ours := slices.DeleteFunc(slices.Clone(report.Findings), func(f check.Finding) bool { return f.Breaks != "" })
	switch {
	case unsupported(err):
		c.note("The registry gives no verdict of its own, so this one follows Confluent's rules.")
		return report, nil
	case err != nil:
		return report, err
	case theirs.Compatible && len(ours) < len(report.Findings):
		c.note("The registry accepts what Confluent's rules refuse: %s", report.Findings[0].Message)
		report.Compatible, report.Findings, report.Fix = len(ours) == 0, ours, nil
	case !theirs.Compatible && report.Compatible:
		report.Compatible, report.Findings = false, findingsIn(theirs.Messages)
	case report.Fix != nil:
		content.Text = report.Fix.Schema
		if fixed, err := c.theirVerdict(ctx, content); err != nil || !fixed.Compatible {
			report.Fix = nil
		}
	}
	return report, nil
}

func (c *checking) theirVerdict(ctx context.Context, content model.Content) (api.Compatibility, error) {
	path := client.Path("compatibility", "subjects", c.Subject, "versions") + c.query() + "&verbose=true"
	return client.Send[api.Compatibility](ctx, c.client, http.MethodPost, path, content)
}

// findingsIn reads the problems among another registry's messages.
func findingsIn(messages []string) []check.Finding {
	errorType := regexp.MustCompile(`^\{errorType:['"](\w+)`)
	var findings []check.Finding
	for _, message := range messages {
		finding := check.Finding{Remark: check.Remark{Message: "The registry says: " + message}}
		if match := errorType.FindStringSubmatch(message); match != nil {
			finding.ErrorType = match[1]
		}
		if finding.ErrorType != "" || !strings.HasPrefix(message, "{") {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 {
		return []check.Finding{{Remark: check.Remark{Message: "The registry refuses the schema and gives no reason."}}}
	}
	return findings
}
