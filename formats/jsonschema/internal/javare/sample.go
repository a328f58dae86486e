package javare

// maxSample bounds the characters of a sample.
const maxSample = 2048

// Sample proposes a text for the expression, of at least the given length if
// its repeats allow. Other variants take other characters and alternatives.
// Lookarounds are ignored, so only [Regexp.Find] tells whether it matches.
// The steps are like those of a [Result].
func (re *Regexp) Sample(length, variant int) (text string, steps int) {
	shortest := sampler{variant: variant}
	shortest.write(re.root)
	padded := sampler{variant: variant, missing: length - len(shortest.text)}
	padded.write(re.root)
	return string(padded.text), shortest.steps + padded.steps
}

// sampler writes a text for an expression. Sample runs it twice: first to learn the
// shortest length, and then to add what is missing.
type sampler struct {
	text []rune
	// missing is how many characters optional rounds should still add.
	missing        int
	variant, steps int
	captures       map[int][]rune
}

// full reports whether the sample has reached its limit on length or on work.
func (s *sampler) full() bool { return len(s.text) >= maxSample || s.steps > maxSteps }

// write appends text that matches a term. Anchors and lookarounds add nothing.
func (s *sampler) write(t *term) {
	s.steps++
	if s.full() {
		return
	}
	start := len(s.text)
	switch t.op {
	case opSet:
		s.text = append(s.text, s.pick(&t.set))
	case opSequence, opAtomic:
		for _, sub := range t.subs {
			s.write(sub)
		}
	case opChoice:
		s.write(t.subs[s.variant%len(t.subs)])
	case opRepeat:
		s.repeat(t)
	case opCapture:
		s.write(t.subs[0])
		if s.captures == nil {
			s.captures = map[int][]rune{}
		}
		s.captures[t.index] = s.text[start:]
	case opBackreference:
		s.text = append(s.text, s.captures[t.index]...)
	}
}

// repeat writes the required rounds of a repetition, and more while characters are
// missing.
func (s *sampler) repeat(t *term) {
	for round := 0; round < t.max && (round < t.min || s.missing > 0) && !s.full(); round++ {
		start, missing := len(s.text), s.missing
		s.write(t.subs[0])
		if len(s.text) == start {
			return
		}
		if round >= t.min {
			s.missing = missing - (len(s.text) - start)
		}
	}
}

// pick chooses a character of a set. It prefers readable ones, and the variant selects
// among those.
func (s *sampler) pick(from *set) rune {
	var found []rune
	for _, c := range "aZ1x-_.+/:@ !" + letters + decimalDigits {
		if from.has(c, &s.steps) {
			found = append(found, c)
			if len(found) > s.variant {
				return c
			}
		}
	}
	if len(found) > 0 {
		return found[s.variant%len(found)]
	}
	// The set has no readable character, so take the first one that it lists.
	for len(from.ranges) == 0 && len(from.members) > 0 {
		from = &from.members[0]
	}
	switch {
	case len(from.ranges) > 0:
		return from.ranges[0]
	case from.table != nil && len(from.table.R16) > 0:
		return rune(from.table.R16[0].Lo)
	}
	return 'é'
}
