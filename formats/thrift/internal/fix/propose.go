// Package fix edits the source of a Thrift schema so that it passes. It replaces and inserts
// pieces of the author's text, and never prints it anew.
package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/compare"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// maxDescribed is how many steps the description of a fix lists before it only counts the rest.
const maxDescribed = 6

// step is one way to remove a finding. Two steps with one description are the same.
type step struct {
	safety      compat.Safety
	description string
	apply       func(*editor)
}

func newStep(safety compat.Safety, apply func(*editor), format string, args ...any) step {
	return step{safety: safety, description: fmt.Sprintf(format, args...), apply: apply}
}

// Propose gives up to two fixes for some findings: one that keeps as much of the author's
// change as it can, and one that rather puts things back.
func Propose(files compare.Both[tree.File], findings []compare.Change) []compat.Repair {
	var keeping, undoing []step
	for _, finding := range findings {
		if steps := stepsFor(files, finding); len(steps) > 0 {
			keeping = append(keeping, steps[0])
			undoing = append(undoing, steps[len(steps)-1])
		}
	}
	if len(keeping) == 0 {
		return nil
	}
	return slices.Compact([]compat.Repair{combine(files, keeping), combine(files, undoing)})
}

func combine(files compare.Both[tree.File], steps []step) compat.Repair {
	e := newEditor(files.Old, files.New)
	repair := compat.Repair{Safe: true}
	var descriptions []string
	for _, s := range distinct.By(steps, func(s step) string { return s.description }) {
		s.apply(e)
		descriptions = append(descriptions, s.description)
		repair.Safe = repair.Safe && s.safety == compat.SafeFix
		repair.Revert = repair.Revert || s.safety == compat.RevertFix
	}
	if more := len(descriptions) - maxDescribed; more > 1 {
		descriptions = append(descriptions[:maxDescribed], fmt.Sprintf("make %d more such changes", more))
	}
	repair.Description = strings.Join(descriptions, "; ")
	repair.Text = e.text()
	return repair
}

// stepsFor lists the ways to remove a finding, the safest first. There is none if it takes an
// edit to an included file.
func stepsFor(files compare.Both[tree.File], c compare.Change) []step {
	// If a field was given another struct, the fault is the field's, and not that struct's.
	if field := c.At.SwappedField(files.New); field != nil {
		c = compare.Change{Rule: compare.FieldTypeChanged, At: field, Method: field.Parent.Method}
	}
	switch {
	case c.Rule == compare.StructRemoved:
		return []step{keepDefinition(c.At.Types.Old.Decl)}
	case c.Rule == compare.MethodRemoved && c.Service.New == nil:
		return []step{keepDefinition(c.Service.Old.Decl)}
	case c.Method.Old != nil:
		return methodSteps(files, c)
	case c.Value != nil && c.At.Types.New.File == files.New:
		return enumSteps(c)
	case c.Rule == compare.StructReadAsUnion && c.At.Types.New.File == files.New:
		old, changed := c.At.Types.Old, c.At.Types.New
		restore := func(e *editor) { e.replace(changed.KeywordAt, old.Keyword) }
		return []step{newStep(compat.RevertFix, restore, "keep %s a %s", changed.Name, old.Keyword)}
	case c.Value != nil, c.Rule == compare.StructReadAsUnion:
		return nil
	}
	at := c.At.EnclosingField()
	if at.Parent.Types.New.File != files.New {
		return nil
	}
	return fieldSteps(c.Rule, at)
}

func keepDefinition(old *tree.Decl) step {
	restore := func(e *editor) { e.restoreDefinition(old, len(e.file.Source)) }
	return newStep(compat.SafeFix, restore, "keep %s", old.Name)
}

// methodSteps brings a method back, or puts it back as it was.
func methodSteps(files compare.Both[tree.File], c compare.Change) []step {
	old, changed := c.Method.Old, c.Method.New
	service := c.Service.New
	switch {
	case changed == nil && service.File == files.New:
		var last *tree.Decl
		if len(service.Methods) > 0 {
			last = service.Methods[len(service.Methods)-1].Decl
		}
		restore := func(e *editor) {
			e.restoreNeeds(old.Text(), service.Span.Start)
			e.appendMember(service.Close, last, old.Text())
		}
		return []step{newStep(compat.SafeFix, restore, "keep %s", c.Path)}
	case changed != nil && changed.File == files.New:
		restore := func(e *editor) {
			e.restoreNeeds(old.Text(), changed.Service.Span.Start)
			e.replace(changed.Span, old.Text())
		}
		return []step{newStep(compat.RevertFix, restore, "keep %s.%s as it was", changed.Service.Name, changed.Name)}
	default:
		return nil
	}
}
