package javare

import (
	"slices"
	"strings"
)

const (
	// maxSteps bounds one search to about a millisecond.
	maxSteps = 100_000
	// maxFrames bounds the matcher's stack.
	maxFrames = 4000
)

// Result is the outcome of a search.
type Result struct {
	Found bool
	// Decided is unset when the search ran out of steps, or the expression has a
	// part that is not modelled. Found is then unset too.
	Decided bool
	// Steps is the work done, at some 10 ns each.
	Steps int
}

// Find looks for a match anywhere in the text.
func (re *Regexp) Find(text string) Result {
	if re.unmodelled || len(text)+re.groups > maxSteps {
		return Result{}
	}
	m := matcher{text: []rune(text), captures: make([][2]int, re.groups+1), steps: len(text)/4 + re.groups}
	found := false
	for start := 0; start <= len(m.text) && !found && !m.spent(); start++ {
		found = m.match(re.root, start, func(int) bool { return true })
	}
	return Result{Found: found && !m.spent(), Decided: !m.spent(), Steps: m.steps}
}

// matcher is a backtracking matcher. Its methods take an offset and a continuation
// named then. They call then with each offset at which the term can end, until it
// reports that the rest of the expression matches from there.
type matcher struct {
	text []rune
	// captures holds each group's start plus one, and its end. A zero start means that the
	// group has not matched.
	captures      [][2]int
	steps, frames int
}

// spent reports whether the search has run out of steps.
func (m *matcher) spent() bool { return m.steps > maxSteps }

// match matches one term at an offset.
func (m *matcher) match(t *term, at int, then func(int) bool) bool {
	m.steps++
	if m.frames > maxFrames {
		m.steps = maxSteps + 1
	}
	if m.spent() {
		return false
	}
	m.frames++
	defer func() { m.frames-- }()
	switch t.op {
	case opSet:
		return at < len(m.text) && t.set.has(m.text[at], &m.steps) && then(at+1)
	case opSequence:
		return m.sequence(t.subs, at, then)
	case opChoice:
		return slices.ContainsFunc(t.subs, func(sub *term) bool { return m.match(sub, at, then) })
	case opRepeat:
		return m.repeat(t, 0, at, then)
	case opCapture:
		return m.capture(t, at, then)
	case opAtomic:
		return m.atomic(t, at, then)
	case opAhead:
		found := m.match(t.subs[0], at, func(int) bool { return true })
		return found != t.negated && then(at)
	case opBehind:
		found := m.endsAt(t.subs[0], at)
		return found != t.negated && then(at)
	case opAnchor:
		return m.anchored(t.index, at) && then(at)
	default:
		return m.backreference(t.index, at, then)
	}
}

// atomic keeps the first match of a group, and never backtracks into it.
func (m *matcher) atomic(t *term, at int, then func(int) bool) bool {
	firstEnd := at
	found := m.match(t.subs[0], at, func(end int) bool {
		firstEnd = end
		return true
	})
	return found && then(firstEnd)
}

// sequence matches terms one after the other.
func (m *matcher) sequence(terms []*term, at int, then func(int) bool) bool {
	if len(terms) == 0 {
		return then(at)
	}
	return m.match(terms[0], at, func(end int) bool { return m.sequence(terms[1:], end, then) })
}

// repeat matches the rest of a repetition, of which done rounds have matched.
func (m *matcher) repeat(t *term, done, at int, then func(int) bool) bool {
	again := func() bool {
		return done < t.max && m.match(t.subs[0], at, func(end int) bool {
			if end == at { // Further empty rounds would change nothing.
				return then(end)
			}
			return m.repeat(t, done+1, end, then)
		})
	}
	switch {
	case done < t.min:
		return again()
	case t.lazy:
		return then(at) || again()
	default:
		return again() || then(at)
	}
}

// capture matches a group and records its text, which it takes back if the rest fails.
func (m *matcher) capture(t *term, at int, then func(int) bool) bool {
	return m.match(t.subs[0], at, func(end int) bool {
		before := m.captures[t.index]
		m.captures[t.index] = [2]int{at + 1, end}
		if then(end) {
			return true
		}
		m.captures[t.index] = before
		return false
	})
}

// endsAt reports whether some match of a term ends at an offset, as a lookbehind asks.
func (m *matcher) endsAt(t *term, at int) bool {
	for start := at; start >= 0 && !m.spent(); start-- {
		if m.match(t, start, func(end int) bool { return end == at }) {
			return true
		}
	}
	return false
}

// backreference matches the text that a group captured. It fails if the group has not
// matched.
func (m *matcher) backreference(index, at int, then func(int) bool) bool {
	if index >= len(m.captures) || m.captures[index][0] == 0 {
		return false
	}
	earlier := m.text[m.captures[index][0]-1 : m.captures[index][1]]
	end := at + len(earlier)
	m.steps += len(earlier) / 8
	return end <= len(m.text) && slices.Equal(m.text[at:end], earlier) && then(end)
}

// anchored reports whether an anchor holds at an offset. The anchor is given by the
// letter of its escape.
func (m *matcher) anchored(letter, at int) bool {
	isWord := func(i int) bool {
		return 0 <= i && i < len(m.text) && strings.ContainsRune(letters+decimalDigits+"_", m.text[i])
	}
	switch letter {
	case 'A':
		return at == 0
	case 'z':
		return at == len(m.text)
	case 'Z':
		return at == len(m.text) || at == len(m.text)-1 && m.text[at] == '\n'
	default:
		atBoundary := isWord(at-1) != isWord(at)
		wantsBoundary := letter == 'b'
		return atBoundary == wantsBoundary
	}
}
