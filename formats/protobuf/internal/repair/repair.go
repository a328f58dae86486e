// Package repair edits a new schema's source until it agrees with an old one.
//
// It works in rounds: edit the spots of the current findings, parse, compare
// again. A round that changes the package or whole messages changes nothing
// else, since that decides which fields are compared at all. Everything outside
// the spots stays byte for byte.
package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	maxRounds = 8
	// maxSteps bounds the steps that a description spells out.
	maxSteps = 6
	// maxGuessing bounds the messages and fields that a round looks at to find renames.
	maxGuessing = 200_000
)

// Job is a schema to repair for one direction.
type Job struct {
	Old, New  *tree.File
	Direction compat.Direction
	Budget    *compat.Budget
	// Parse links an edited text with the new schema's references.
	Parse func(text string) (*tree.File, error)
}

// Propose returns the repair that keeps most of the author's meaning, and then
// the one that only puts spots back. The only error is the budget's.
func Propose(job Job) ([]compat.Repair, error) {
	var repairs []compat.Repair
	for _, undo := range [...]bool{false, true} {
		repair, err := job.run(undo)
		if err != nil {
			return nil, err
		}
		if repair != nil && (len(repairs) == 0 || repairs[0].Text != repair.Text) {
			repairs = append(repairs, *repair)
		}
	}
	return repairs, nil
}

func (job Job) run(undo bool) (*compat.Repair, error) {
	file, log := job.New, &log{}
	for range maxRounds {
		sides := diff.Arrange(job.Old, file, job.Direction)
		changes, err := diff.Files(sides.Writer, sides.Reader, job.Budget)
		if err != nil {
			return nil, err
		}
		if len(changes) == 0 {
			return log.repair(file.Source), nil
		}
		text := newRound(job, file, undo, log).fix(changes)
		if text == file.Source || !job.Budget.Spend(len(text)/4) {
			break
		}
		if file, _ = job.Parse(text); file == nil {
			break // An edit that does not parse is only a dead end.
		}
	}
	return nil, job.Budget.Err()
}

// log is what the rounds of one repair have done.
type log struct {
	steps    []string
	more     int
	reverted bool
}

// did notes a step that keeps the author's meaning.
func (l *log) did(format string, args ...any) {
	if len(l.steps) == maxSteps {
		l.more++
	} else if step := fmt.Sprintf(format, args...); !slices.Contains(l.steps, step) {
		l.steps = append(l.steps, step)
	}
}

// undid notes a step that puts a spot back as it was.
func (l *log) undid(format string, args ...any) {
	l.reverted = true
	l.did(format, args...)
}

func (l *log) repair(text string) *compat.Repair {
	if len(l.steps) == 0 {
		return nil
	}
	description := strings.Join(l.steps, "; ")
	if l.more > 0 {
		description += fmt.Sprintf("; and make %d more such changes", l.more)
	}
	return &compat.Repair{Description: description, Text: text, Revert: l.reverted}
}

// round edits one text.
type round struct {
	page
	*log
	old, file *tree.File
	sides     diff.Sides
	budget    *compat.Budget
	// undo asks to put spots back even where their meaning could be kept.
	undo bool

	// restored holds the paths of the types and imports that are being put back.
	restored   map[string]bool
	successors map[*tree.Message]*tree.Message
	guessed    int
	drafts     map[*tree.Message]*draft
	order      []*draft
}

func newRound(job Job, file *tree.File, undo bool, l *log) *round {
	return &round{
		page: page{source: file.Source}, log: l, old: job.Old, file: file,
		sides: diff.Arrange(job.Old, file, job.Direction), budget: job.Budget, undo: undo,
		restored: map[string]bool{}, drafts: map[*tree.Message]*draft{},
	}
}

func (r *round) fix(changes []diff.Change) string {
	var unmatched []*tree.Message
	var others []diff.Change
	for _, c := range changes {
		// What is wrong inside a reference is repaired at the fields that lead there.
		switch _, holder := diff.OldNew(r.sides, c.Writer, c.Reader); {
		case holder != nil && holder.File.Referenced:
		case c.Removed != nil:
			unmatched = append(unmatched, c.Removed)
		default:
			others = append(others, c)
		}
	}
	switch {
	case r.old.Package != r.file.Package:
		r.keepPackage()
	case len(unmatched) > 0:
		r.messages(unmatched)
	default:
		r.fields(others)
	}
	return r.render(r.whole())
}
