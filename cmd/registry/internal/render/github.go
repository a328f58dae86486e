package render

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/route"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// GitHub renders a report as annotations for GitHub Actions, one to a line.
// source is the text that was judged. The remedy and the fixes are part of the first error.
func GitHub(report check.Report, source string) string {
	var out strings.Builder
	severity := "error"
	if report.Accepted {
		severity = "warning"
	}
	for i, f := range report.Findings {
		lines := withDetails(strings.TrimSpace(f.Message+" "+f.Breaks), f.Details(report.Fix))
		if i == 0 {
			lines = append(lines, waysOut(report, source)...)
			lines = append(lines, routeLines(report.Route)...)
		}
		out.WriteString(Annotation(severity, cmp.Or(f.ErrorType, "Incompatible schema"), f.Remark, lines...))
	}
	for _, w := range report.Warnings {
		out.WriteString(Annotation("warning", w.ID, w.Remark, withDetails(w.Message, w.Details())...))
	}
	for _, note := range report.Notes {
		out.WriteString(Annotation("notice", "Schema check", check.Remark{}, note))
	}
	return out.String()
}

// waysOut lists the remedy, the fix with its diff, and the alternatives, one to a line.
func waysOut(report check.Report, source string) []string {
	var lines []string
	if report.Remedy != "" {
		lines = append(lines, "remedy: "+report.Remedy)
	}
	if report.Fix == nil {
		return lines
	}
	lines = append(lines, withDetails("fix: "+report.Fix.Description, report.Fix.Details())...)
	for _, l := range fixDiff(source, *report.Fix) {
		lines = append(lines, fmt.Sprintf("%c %s", cmp.Or(l.Mark, ' '), l.Text))
	}
	for _, alternative := range report.Alternatives {
		lines = append(lines, alternativeLabel(alternative)+" "+alternative.Description)
	}
	return lines
}

// routeLines describes a route without the texts of its steps.
func routeLines(r *route.Route) []string {
	if r == nil {
		return nil
	}
	lines := []string{"route: " + routeHeading(r) + ". " + r.Upgrade}
	for i, step := range r.Steps {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("step %d: %s. %s", i+1, step.Description, step.Note)))
	}
	return lines
}

// withDetails lists a message and its details, one to a line.
func withDetails(message string, details []check.Detail) []string {
	lines := []string{message}
	for _, d := range details {
		lines = append(lines, d.String())
	}
	return lines
}

// Annotation is one workflow command of GitHub Actions, with its line break. The severity is
// "error", "warning" or "notice", and only the file, line and column of the remark are used.
func Annotation(severity, title string, at check.Remark, lines ...string) string {
	var properties []string
	if at.File != "" {
		properties = append(properties, "file="+escapeProperty(filepath.ToSlash(at.File)), fmt.Sprint("line=", max(at.Line, 1)))
		if at.Column > 0 {
			properties = append(properties, fmt.Sprint("col=", at.Column))
		}
	}
	properties = append(properties, "title="+escapeProperty(title))
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escapeData(phrase.Clip(line, maxDetail))
	}
	return fmt.Sprintf("::%s %s::%s\n", severity, strings.Join(properties, ","), strings.Join(escaped, "%0A"))
}

// escapeData escapes the message of a workflow command.
func escapeData(text string) string {
	return strings.ReplaceAll(terminal.Line(text), "%", "%25")
}

// escapeProperty escapes the value of a workflow command's property.
func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}

// ErrorAnnotation is the annotation for an invalid schema file or manifest. It is empty
// for any other error, which has no line to point at.
func ErrorAnnotation(err error) string {
	if all, ok := errors.AsType[files.Errors](err); ok {
		var out strings.Builder
		for _, fault := range all {
			out.WriteString(ErrorAnnotation(fault))
		}
		return out.String()
	}
	if invalid, ok := errors.AsType[*files.Error](err); ok {
		at := check.Remark{File: invalid.Path, Line: invalid.Position.Line, Column: invalid.Position.Column}
		return Annotation("error", "Invalid schema", at, invalid.Message)
	}
	if invalid, ok := errors.AsType[*manifest.Error](err); ok {
		at := check.Remark{File: invalid.Path, Line: invalid.Line}
		return Annotation("error", "Invalid manifest", at, invalid.Cause.Error())
	}
	return ""
}
