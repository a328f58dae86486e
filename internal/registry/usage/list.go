package usage

import (
	"context"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// versionsPerPage ends a page early if its subjects have long histories.
const versionsPerPage = 5000

// Page is a part of the usage of many subjects.
type Page struct {
	Watch
	Subjects []Subject `json:"subjects"`
	// Undecided sums up [Subject.Undecided], also for the subjects that are not listed.
	Undecided int `json:"undecided,omitzero"`
	// Next is the subject after which the next page starts, or empty on the last page.
	Next registry.Subject `json:"next,omitzero"`
}

// PageQuestion is what a [Page] needs of a view.
type PageQuestion struct {
	questions []Question
	next      registry.Subject
}

// AskPage reads up to limit subjects that the caller may read, soft-deleted ones included.
func AskPage(v *registry.View, prefix registry.Prefix, after registry.Subject, limit int) (PageQuestion, error) {
	subjects := v.Subjects(prefix, registry.LiveAndDeleted)
	if prefix == registry.AnyContext && after != "" {
		subjects = v.SubjectsAfter(after, registry.LiveAndDeleted)
	}
	var page PageQuestion
	versions := 0
	for subject := range subjects {
		if after != "" && model.CompareText(string(subject), string(after)) <= 0 {
			continue
		}
		if len(page.questions) == limit || versions >= versionsPerPage {
			page.next = page.questions[len(page.questions)-1].subject
			break
		}
		question, err := Ask(v, subject)
		if err != nil {
			return PageQuestion{}, err
		}
		page.questions = append(page.questions, question)
		versions += len(question.versions)
	}
	return page, nil
}

// AnswerPage is [Tracker.Answer] for a page.
func (t *Tracker) AnswerPage(ctx context.Context, asked PageQuestion) (Page, error) {
	var groups []string
	for _, question := range asked.questions {
		groups = append(groups, question.groups()...)
	}
	seen, err := t.read(ctx, groups)
	if err != nil {
		return Page{}, err
	}
	page := Page{Watch: seen.watch, Subjects: []Subject{}, Next: asked.next}
	for _, question := range asked.questions {
		page.Subjects = append(page.Subjects, seen.answer(question))
	}
	return page, nil
}

// UnusedFor applies [Subject.UnusedFor], and keeps the subjects that have a version left.
func (p Page) UnusedFor(period time.Duration, now time.Time) Page {
	kept := []Subject{}
	for _, subject := range p.Subjects {
		unused := subject.UnusedFor(period, now)
		p.Undecided += unused.Undecided
		if len(unused.Versions) > 0 {
			kept = append(kept, unused)
		}
	}
	p.Subjects = kept
	return p
}

// WhollyUnusedFor keeps the live subjects of which every version was unused for a period.
// Undecided then counts subjects: those with no known use that were watched for less.
func (p Page) WhollyUnusedFor(period time.Duration, now time.Time) Page {
	kept := []Subject{}
	for _, subject := range p.Subjects {
		unused := subject.UnusedFor(period, now)
		live := slices.ContainsFunc(subject.Versions, func(v Version) bool { return !v.Deleted })
		used := len(unused.Versions)+unused.Undecided < len(subject.Versions)
		switch {
		case used || !live:
		case unused.Undecided > 0:
			p.Undecided++
		default:
			kept = append(kept, unused)
		}
	}
	p.Subjects = kept
	return p
}
