package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Request asks for the table at the last version of a history.
type Request struct {
	// As is iceberg, delta, spark-sql or trino-sql. The default is the schema of
	// the format.
	As string
	// Format names the table's format. The default is the first of Fed that As
	// allows, or else the plainest that it does.
	Format string
	// Fed lists the formats that the subject is known to feed.
	Fed []string
	// Since, unless 0, asks for the statements that lead on from that version.
	// They are Spark's if As names no dialect. A negative one is the last version.
	Since int
	// Name is the table's in SQL, with dots between its parts.
	Name string
}

// DefaultName makes a table's name from that of a subject or file.
func DefaultName(name string) string {
	return cmp.Or(identifier(strings.TrimSuffix(name, "-value")), "records")
}

// form is a value of [Request.As].
type form struct {
	dialect *dialect
	// schemaOf is the format whose schema is written, or none for SQL.
	schemaOf Format
}

var forms = map[string]form{
	"iceberg": {&spark, icebergV2}, "delta": {&spark, bareDelta}, "spark-sql": {dialect: &spark}, "trino-sql": {dialect: &trino},
}

// resolve fills in As, and picks the format.
func (r *Request) resolve() (Format, error) {
	r.As = strings.ToLower(r.As)
	chosen, known := forms[r.As]
	if !known && r.As != "" {
		return Format{}, errcode.BadRequest.Errorf("A table cannot be given as %.80q. Use iceberg, delta, spark-sql or trino-sql.", r.As)
	}
	names := r.Fed
	if r.Format != "" {
		names = []string{r.Format}
	}
	candidates, err := ParseFormats(names...)
	if err != nil {
		return Format{}, err
	}
	candidates = slices.DeleteFunc(candidates, func(f Format) bool {
		return chosen.schemaOf != Format{} && f.has(delta) != chosen.schemaOf.has(delta)
	})
	if r.Format != "" && len(candidates) == 0 {
		return Format{}, errcode.BadRequest.Errorf("A table of the format %.80s cannot be given as %s. Change one of the two.", r.Format, r.As)
	}
	f := cmp.Or(append(candidates, chosen.schemaOf, icebergV2)...)
	if r.As == "" {
		r.As, _, _ = strings.Cut(f.name, "-")
	}
	return f, nil
}

// Describe gives the table at the end of a history that is not empty. What has
// no table, or no statements, is an answer with findings and without a text.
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
	s, err := newScript(f, r)
	if err != nil {
		return answer, err
	}
	if r.Since != 0 && h.find(r.Since) < 0 {
		return answer, errcode.VersionNotFound.Errorf("There is no version %d up to version %d. Start from an earlier one that exists.", r.Since, answer.Version)
	}
	detours, err := f.detours(h, budget)
	if err != nil {
		return answer, err
	}
	t, err := f.replay(h, budget, func(at step) bool {
		if detours[at.at] {
			return false
		}
		if at.at == last && (at.after.root == nil || slices.ContainsFunc(at.findings, isBadName)) {
			answer.Findings = remarks(answer.Findings, at.findings, h[last])
		} else if r.Since == 0 {
			answer.Warnings = remarks(answer.Warnings, at.findings, h[at.at])
		}
		return true
	})
	if err != nil || len(answer.Findings) > 0 {
		return answer, err
	}
	answer.Columns, answer.LastColumnID = f.columns(nil, t.root, 0), t.lastID
	switch {
	case r.Since != 0:
		err = s.follow(h, h.find(r.Since), budget, &answer)
	case forms[r.As].schemaOf == Format{}:
		s.create(t)
	default:
		answer.Text = f.schemaJSON(t)
		return answer, nil
	}
	if answer.Findings = remarks(answer.Findings, s.findings, h[last]); len(answer.Findings) == 0 {
		answer.Text, answer.Statements, answer.Notes = s.text(), s.statements, s.notes
	}
	return answer, err
}

func isBadName(f compat.Finding) bool { return f.ErrorType == badName.ID }

func newScript(f Format, r Request) (*script, error) {
	s := &script{dialect: *forms[r.As].dialect, format: f}
	parts := strings.Split(r.Name, ".")
	for i, part := range parts {
		if part == "" || !s.spells(part) {
			return nil, errcode.BadRequest.Errorf("%.80q cannot name a table. Use a name like orders or lake.sales.orders.", r.Name)
		}
		parts[i] = s.quoted(part)
	}
	s.table = strings.Join(parts, ".")
	return s, nil
}

// follow writes the statements for each version after the one at start, so that
// the engine hands out the same ids as a replay does.
func (s *script) follow(h History, start int, budget *compat.Budget, answer *Table) error {
	_, err := s.format.replay(h, budget, func(at step) bool {
		last := at.at == len(h)-1
		switch {
		case at.at == start && at.after.root == nil:
			none := finding(noTable, &column{}, "cannot be derived from version %d, so nothing leads on from it.", h[start].Number)
			answer.Findings = remarks(answer.Findings, []compat.Finding{none}, h[start])
		case at.at == start:
		case !last && h.withdrawn(at):
			return false
		case at.at < start || len(answer.Findings) > 0:
		case at.blocked():
			answer.Findings = remarks(answer.Findings, at.findings, h[at.at])
		case at.after.root != nil:
			answer.Warnings = remarks(answer.Warnings, at.findings, h[at.at])
			written := len(s.statements)
			s.evolve(place{}, at.before.root, at.after.root)
			for _, statement := range s.statements[written:] {
				budget.Spend(len(statement) / bytesPerStep)
			}
		}
		return true
	})
	return err
}

// bytesPerStep lets a budget bound the length of a script.
const bytesPerStep = 8

// remarks adds the findings about one version to a list of bounded length.
func remarks(all []Finding, findings []compat.Finding, v Version) []Finding {
	rules := Rules()
	for _, f := range findings[:min(len(findings), maxFindings-len(all))] {
		rule := rules[slices.IndexFunc(rules, func(r compat.Rule) bool { return r.ID == f.ErrorType })]
		all = append(all, Finding{ErrorType: f.ErrorType, Version: v.Number, Path: f.Path, Message: f.Message, Advice: rule.Fix})
	}
	return all
}

// columns appends all that is below a column, each before its children.
func (f Format) columns(all []Column, parent *column, depth int) []Column {
	for _, c := range parent.Children {
		all = append(all, Column{
			ID: c.id, Name: c.Name, Path: c.path, Depth: depth, Type: f.typeName(c.Type), Required: f.requires(c), Doc: c.doc,
		})
		all = f.columns(all, c, depth+1)
	}
	return all
}
