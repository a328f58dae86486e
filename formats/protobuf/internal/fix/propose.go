// Package fix edits a new schema's source until it is compatible with an old schema.
//
// It works in rounds: edit the places of the current findings, parse, and compare again. A
// round that changes the package or whole messages changes nothing else, since those decide
// which fields are compared at all. The rest of the source stays byte for byte.
//
// Three steps are safe: a field whose old values its new type cannot read gets a new number and
// the old one is reserved; a new required field becomes optional; and a message or member that
// the author replaced is kept beside its replacement. A field whose values still read is never
// moved to another number, since that would lose them.
package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/example"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxRounds bounds the rounds of one fix, which is given up after that.
	maxRounds = 8
	// maxSteps bounds the steps that the description of a fix lists.
	maxSteps = 6
	// maxGuessing bounds the messages and fields that a round looks at to find renames.
	maxGuessing = 200_000
)

// Job is a new schema to make compatible with an old one, in one direction.
type Job struct {
	Old, New  *tree.File
	Direction compat.Direction
	// Mutual is set if the other direction must pass too.
	Mutual bool
	Budget *compat.Budget
	// Parse links an edited text with the new schema's references.
	Parse func(text string) (*tree.File, error)
}

// Propose returns up to two fixes: one that keeps as much of the author's change as it can,
// and one that only reverts the breaking parts. It fails only if the budget runs out.
func Propose(job Job) ([]compat.Repair, error) {
	var fixes []compat.Repair
	for _, undo := range [...]bool{false, true} {
		proposed, err := job.run(undo)
		if err != nil {
			return nil, err
		}
		if proposed != nil && (len(fixes) == 0 || fixes[0].Text != proposed.Text) {
			fixes = append(fixes, *proposed)
		}
	}
	return fixes, nil
}

// run makes one fix, or returns nil if the rounds do not reach a compatible schema. If undo is
// set, the fix only reverts.
func (job Job) run(undo bool) (*compat.Repair, error) {
	file := job.New
	steps := &stepLog{}
	for range maxRounds {
		sides := diff.Arrange(job.Old, file, job.Direction)
		changes, err := diff.Files(sides.Writer, sides.Reader, job.Budget)
		if err != nil {
			return nil, err
		}
		if len(changes) == 0 {
			return steps.result(file.Source), nil
		}
		text := newRound(job, file, undo, steps).fix(changes)
		if text == file.Source || !job.Budget.Spend(len(text)/4) {
			break
		}
		file, _ = job.Parse(text)
		if file == nil {
			break // An edit that does not parse is only a dead end.
		}
	}
	return nil, job.Budget.Err()
}

// stepLog collects the steps of one fix over all its rounds, for the description.
type stepLog struct {
	steps []string
	// more counts the steps past maxSteps.
	more int
	// guessed is set once a step has guessed what the author meant, and reverted once one has
	// undone a part of the author's change.
	guessed, reverted bool
}

// noteSafe records a step that meets the definition of [compat.SafeFix].
func (l *stepLog) noteSafe(format string, args ...any) {
	if len(l.steps) == maxSteps {
		l.more++
	} else if step := fmt.Sprintf(format, args...); !slices.Contains(l.steps, step) {
		l.steps = append(l.steps, step)
	}
}

// noteGuess records a step that keeps the author's change, in a way that they may not want.
func (l *stepLog) noteGuess(format string, args ...any) {
	l.guessed = true
	l.noteSafe(format, args...)
}

// noteRevert records a step that puts something back as the old schema has it.
func (l *stepLog) noteRevert(format string, args ...any) {
	l.reverted = true
	l.noteSafe(format, args...)
}

// result returns the fix with its description, or nil if no step was taken.
func (l *stepLog) result(text string) *compat.Repair {
	if len(l.steps) == 0 {
		return nil
	}
	description := strings.Join(l.steps, "; ")
	if l.more > 0 {
		description += fmt.Sprintf("; and make %d more such changes", l.more)
	}
	return &compat.Repair{Description: description, Text: text, Revert: l.reverted, Safe: !l.guessed && !l.reverted}
}

// round is one pass of edits over file, the current version of the new schema.
type round struct {
	textEditor
	*stepLog
	old, file *tree.File
	sides     diff.Sides
	mutual    bool
	budget    *compat.Budget
	examples  *example.Finder
	// undo asks to revert a breaking change even where another edit could keep it.
	undo bool

	// restored holds the paths of the types and imports that are being put back.
	restored map[string]bool
	// successors maps a writer's message to the one that the reader's field holds instead.
	successors map[*tree.Message]*tree.Message
	// renameWork counts the work of looking for renames, against maxGuessing.
	renameWork int
	// messageEditors holds the editor of each new message, and order lists them as they were made.
	messageEditors map[*tree.Message]*messageEditor
	order          []*messageEditor
}

func newRound(job Job, file *tree.File, undo bool, l *stepLog) *round {
	return &round{
		textEditor:     textEditor{source: file.Source},
		stepLog:        l,
		old:            job.Old,
		file:           file,
		sides:          diff.Arrange(job.Old, file, job.Direction),
		mutual:         job.Mutual,
		budget:         job.Budget,
		examples:       example.NewFinder(job.Budget),
		undo:           undo,
		restored:       map[string]bool{},
		messageEditors: map[*tree.Message]*messageEditor{},
	}
}

// fix returns the source with this round's edits. It fixes the package if that differs, or
// else the missing messages, or else the fields.
func (r *round) fix(changes []diff.Change) string {
	var unmatched []*tree.Message
	var others []diff.Change
	for _, c := range changes {
		_, newMessage := diff.OldNew(r.sides, c.Writer, c.Reader)
		switch {
		case newMessage != nil && newMessage.File.Referenced:
			// A change inside a referenced file is fixed at the fields that lead there.
		case c.Removed != nil:
			unmatched = append(unmatched, c.Removed)
		default:
			others = append(others, c)
		}
	}
	switch {
	case r.old.Package != r.file.Package:
		r.restorePackage()
	case len(unmatched) > 0:
		r.fixMessages(unmatched)
	default:
		r.fixFields(others)
	}
	return r.render(r.whole())
}
