package consult

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/explain"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/review"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// askAnother gets a verdict through Confluent's routes alone.
func (c *check) askAnother(ctx context.Context, content model.Content) (wire.Report, error) {
	if number, err := c.lookUp(ctx, c.Subject, content); number != 0 || err != nil {
		return wire.Report{Compatible: true, Existing: number}, err
	}
	report, err := c.judgeHere(ctx, content.References)
	if err != nil || c.latest.Text == "" {
		return report, err
	}
	content.Metadata = c.latest.Metadata // A registration inherits it, and a check does not.
	theirs, err := c.theirVerdict(ctx, content)
	// Only the format's findings say who breaks. The others are not that registry's to overrule.
	ours := slices.DeleteFunc(slices.Clone(report.Findings), func(f wire.Finding) bool { return f.Breaks != "" })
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

func (c *check) theirVerdict(ctx context.Context, content model.Content) (wire.Compatibility, error) {
	path := client.Path("compatibility", "subjects", c.Subject, "versions") + c.query() + "&verbose=true"
	return client.Send[wire.Compatibility](ctx, c.client, http.MethodPost, path, content)
}

// findingsIn reads the problems among another registry's messages.
func findingsIn(messages []string) []wire.Finding {
	errorType := regexp.MustCompile(`^\{errorType:['"](\w+)`)
	var findings []wire.Finding
	for _, message := range messages {
		finding := wire.Finding{Remark: wire.Remark{Message: "The registry says: " + message}}
		if match := errorType.FindStringSubmatch(message); match != nil {
			finding.ErrorType = match[1]
		}
		if finding.ErrorType != "" || !strings.HasPrefix(message, "{") {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 {
		return []wire.Finding{{Remark: wire.Remark{Message: "The registry refuses the schema and gives no reason."}}}
	}
	return findings
}

// judgeHere applies the subject's settings and history without the registry.
func (c *check) judgeHere(ctx context.Context, references []model.Reference) (wire.Report, error) {
	config, err := c.config(ctx)
	if err != nil {
		return wire.Report{}, err
	}
	judged := review.Case{Normalize: c.Normalize || model.Or(config.Normalize, false)}
	if judged.Schema, err = c.schema(ctx, references, config); err != nil {
		return wire.Report{}, err
	}
	if judged.History, err = c.history(ctx, config); err != nil {
		return wire.Report{}, err
	}
	if judged.Terms, err = c.terms(ctx, judged.History); err != nil {
		return wire.Report{}, err
	}
	return explain.Check(ctx, judged, explain.Options{})
}

// config falls back for registries that ignore defaultToGlobal.
func (c *check) config(ctx context.Context) (model.Config, error) {
	config, err := client.Get[model.Config](ctx, c.client, client.Path("config", c.Subject)+"?defaultToGlobal=true")
	if errcode.Of(err).Status() == http.StatusNotFound || err == nil && config.Level == "" {
		config, err = client.Get[model.Config](ctx, c.client, "/config")
	}
	if err != nil {
		return config, err
	}
	config.Level, err = compat.ParseLevel(string(cmp.Or(config.Level, model.DefaultLevel)))
	return config.InForce(), err
}

// history fetches the versions that the level covers. The new schema inherits
// the metadata of the latest, and with it the compatibility group.
func (c *check) history(ctx context.Context, config model.Config) (h compat.History, err error) {
	h = compat.History{Level: config.Level, Lenient: config.Lenient()}
	if c.latest.Text == "" {
		return h, nil
	}
	numbers := []int32{c.latest.Version}
	if h.Level.Transitive() {
		if numbers, err = client.Get[[]int32](ctx, c.client, client.Path("subjects", c.Subject, "versions")); err != nil {
			return h, err
		}
	}
	for _, number := range slices.Backward(slices.Sorted(slices.Values(numbers))) {
		old := c.latest
		if number != old.Version {
			if old, err = c.version(ctx, c.Subject, number); err != nil {
				return h, err
			}
		}
		if !config.SameGroup(old.Metadata, c.latest.Metadata) {
			continue
		}
		schema, err := c.parse(ctx, c.Subject, old.Content)
		if err != nil {
			return h, fmt.Errorf("version %d of %.300q cannot be read: %w", number, c.Subject, err)
		}
		h.Versions = append(h.Versions, compat.Version{Number: int(number), Schema: schema})
	}
	return h, nil
}
