package table

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Describe gives the table at the end of a history, which must not be empty. If there
// is no such table, or no statements lead to it, that is not an error: the answer then
// has findings and no text.
func Describe(h History, r Request, budget *compat.Budget) (Table, error) {
	f, err := r.resolve()
	if err != nil {
		return Table{}, err
	}
	last := len(h) - 1
	if r.Since < 0 {
		r.Since = h[last].Number
	}
	answer := Table{Version: h[last].Number, Format: f.name, As: r.As, Since: r.Since}
	answer.Notes = compat.RecordNotes(h[last].Schema)
	sql, err := newScript(f, r)
	if err != nil {
		return answer, err
	}
	start := h.indexOf(r.Since)
	if r.Since != 0 && start < 0 {
		return answer, errcode.VersionNotFound.Errorf(
			"There is no version %d up to version %d. Start from an earlier one that exists.", r.Since, answer.Version)
	}

	skipped, err := f.skippedVersions(h, budget)
	if err != nil {
		return answer, err
	}
	var names nameLog
	t, err := f.replay(h, budget, func(s step) bool {
		if r.WithNames && s.after.exists() {
			names.add(s.after.root)
		}
		if skipped[s.index] {
			return false
		}
		if invalid, found := invalidFinding(h[s.index].Schema, s.after.root); found {
			isOnTheWay := r.Since != 0 && (s.index == start || s.index > start && !h[s.index].Deleted)
			if s.index == last || isOnTheWay {
				answer.Findings = appendFindings(answer.Findings, h[s.index], invalid)
			} else {
				answer.Warnings = appendFindings(answer.Warnings, h[s.index], invalid)
			}
			return true
		}
		cannotBeCreated := !s.after.exists() || slices.ContainsFunc(s.findings, isBadName)
		if s.index == last && cannotBeCreated {
			answer.Findings = appendFindings(answer.Findings, h[last], s.findings...)
		} else if r.Since == 0 {
			answer.Warnings = appendFindings(answer.Warnings, h[s.index], s.findings...)
		}
		return true
	})
	if err != nil || len(answer.Findings) > 0 {
		return answer, err
	}
	answer.Columns = f.appendColumns(nil, t.root, 0)
	answer.LastColumnID = t.lastID
	answer.Names = names.all
	answer.Warnings = appendFindings(answer.Warnings, h[last], leftOutFields(t.root, budget)...)
	if err := budget.Err(); err != nil {
		return answer, err
	}

	switch {
	case r.Since != 0:
		err = sql.migrate(h, start, budget, &answer)
	case outputs[r.As].isSchema():
		answer.Text = f.schemaJSON(t)
		return answer, nil
	default:
		sql.create(t)
	}
	answer.Findings = appendFindings(answer.Findings, h[last], sql.findings...)
	if len(answer.Findings) == 0 {
		answer.Text = sql.text()
		answer.Statements = sql.statements
		answer.Notes = append(answer.Notes, sql.notes...)
	}
	return answer, err
}

func isBadName(f compat.Finding) bool { return f.ErrorType == badName.ID }

// appendFindings adds the findings about one version to a list, up to maxFindings in all.
func appendFindings(all []Finding, v Version, findings ...compat.Finding) []Finding {
	rules := Rules()
	room := maxFindings - len(all)
	for _, f := range findings[:min(len(findings), room)] {
		i := slices.IndexFunc(rules, func(r compat.Rule) bool { return r.ID == f.ErrorType })
		all = append(all, Finding{
			ErrorType: f.ErrorType,
			Version:   v.Number,
			Path:      f.Path,
			Message:   f.Message,
			Advice:    rules[i].Fix,
		})
	}
	return all
}

// appendColumns adds all columns inside parent to a list, each before its children.
func (f Format) appendColumns(all []Column, parent *column, depth int) []Column {
	for _, c := range parent.Children {
		all = append(all, Column{
			ID:       c.id,
			Name:     c.Name,
			Path:     c.path,
			Depth:    depth,
			Type:     f.typeName(c.Type),
			Required: f.requires(c),
			Doc:      c.doc,
		})
		all = f.appendColumns(all, c, depth+1)
	}
	return all
}
