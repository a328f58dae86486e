package upstream

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// askConfluent gets a report through Confluent's routes alone. The examples and the fix
// are worked out locally, but where the registry's own verdict differs, it wins.
func (c *checker) askConfluent(ctx context.Context, content model.Content) (check.Report, error) {
	existing, err := c.lookUp(ctx, c.Subject, content)
	if err != nil {
		return check.Report{}, err
	}
	if existing != 0 {
		return check.Report{Compatible: true, Existing: existing}, nil
	}
	report, inherited, err := c.judgeLocally(ctx, content)
	if err != nil || c.latest.Text == "" {
		return report, err
	}
	// A registration inherits metadata, but Confluent's compatibility route does not.
	content.Metadata = inherited.Metadata
	remote, err := c.remoteVerdict(ctx, content)
	if unsupported(err) {
		c.note("The registry gives no verdict of its own, so this one follows Confluent's rules.")
		return report, nil
	}
	if err != nil {
		return report, err
	}

	// The registry can overrule only the findings of the format, which are those that say
	// who breaks. The findings about tables and rules remain.
	remaining := slices.DeleteFunc(slices.Clone(report.Findings), func(f check.Finding) bool { return f.Breaks != "" })
	switch {
	case remote.Compatible && len(remaining) < len(report.Findings):
		c.note("The registry accepts what Confluent's rules refuse: %s", report.Findings[0].Message)
		report.Compatible = len(remaining) == 0
		report.Findings = remaining
		report.Remedy = ""
		report.SetFixes(nil)
		report.Route = nil
	case !remote.Compatible && report.Compatible:
		report.Compatible = false
		report.Findings = findingsIn(remote.Messages)
	default: // A fix is offered only if the registry accepts it too.
		report.SetFixes(slices.DeleteFunc(report.Fixes(), func(fix check.Fix) bool {
			content.Text = fix.Schema
			fixed, err := c.remoteVerdict(ctx, content)
			return err != nil || !fixed.Compatible
		}))
	}
	return report, nil
}

// remoteVerdict asks the registry whether it would take a schema. Karapace, Redpanda and old
// versions of Confluent answer only for a given version, so they are asked about each one that
// the subject's level covers, newest first.
func (c *checker) remoteVerdict(ctx context.Context, content model.Content) (api.Compatibility, error) {
	verdict, err := c.client.Compatibility(ctx, c.Subject, content, c.Normalize)
	if !unsupported(err) {
		return verdict, err
	}
	config, err := c.config(ctx, c.Subject)
	if err != nil {
		return verdict, err
	}
	subject := &remoteSubject{registry: c.Registry, ctx: ctx, subject: c.Subject, config: config, latest: c.latest}
	for version, err := range subject.Versions() {
		if err != nil {
			return verdict, err
		}
		verdict, err = c.client.CompatibilityWith(ctx, c.Subject, version.Number(), content, c.Normalize)
		if err != nil || !verdict.Compatible || !config.Level.Transitive() {
			return verdict, err
		}
	}
	return verdict, nil
}

// errorTypePattern matches the start of Confluent's message for a finding.
var errorTypePattern = regexp.MustCompile(`^\{errorType:['"](\w+)`)

// findingsIn turns another registry's messages into findings. A message in braces
// without an errorType is only context, such as the old schema, and is left out.
func findingsIn(messages []string) []check.Finding {
	var findings []check.Finding
	for _, message := range messages {
		finding := check.Finding{Remark: check.Remark{Message: "The registry says: " + message}}
		if match := errorTypePattern.FindStringSubmatch(message); match != nil {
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
