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

type sampler struct {
	text []rune
	// missing is how many characters optional rounds should still add.
	missing        int
	variant, steps int
	captures       map[int][]rune
}

func (s *sampler) full() bool { return len(s.text) >= maxSample || s.steps > maxSteps }

func (s *sampler) write(t *term) {
	if s.steps++; s.full() {
		return
	}
	switch start := len(s.text); t.op {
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

func (s *sampler) repeat(t *term) {
	for round := 0; round < t.max && (round < t.min || s.missing > 0) && !s.full(); round++ {
		start, missing := len(s.text), s.missing
		if s.write(t.subs[0]); len(s.text) == start {
			return
		}
		if round >= t.min {
			s.missing = missing - (len(s.text) - start)
		}
	}
}

// pick prefers characters that read well, and among them goes by the variant.
func (s *sampler) pick(from *set) rune {
	var found []rune
	for _, c := range "aZ1x-_.+/:@ !" + letters + decimalDigits {
		if from.has(c, &s.steps) {
			if found = append(found, c); len(found) > s.variant {
				return c
			}
		}
	}
	if len(found) > 0 {
		return found[s.variant%len(found)]
	}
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
