package javare

import "unicode"

// set is a set of characters: the union of its parts, or with intersect what
// all its members have in common.
type set struct {
	// ranges holds pairs of a first and a last character.
	ranges  []rune
	table   *unicode.RangeTable
	members []set

	intersect, negated, ignoreCase bool
}

var (
	digit           = []rune("09")
	word            = []rune("azAZ09__")
	space           = []rune("  \t\r")
	horizontalSpace = []rune("  \t\t\u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")
	verticalSpace   = []rune("\n\r\u0085\u0085\u2028\u2029")
	lineEnds        = []rune("\n\n\r\r\u0085\u0085\u2028\u2029")
)

func single(c rune) set { return set{ranges: []rune{c, c}} }

func dot(all bool) set {
	if all {
		return set{negated: true}
	}
	return set{ranges: lineEnds, negated: true}
}

// shorthand gives the ranges behind \d and its like, in either case.
func shorthand(letter rune) []rune {
	switch letter {
	case 'd', 'D':
		return digit
	case 'w', 'W':
		return word
	case 's', 'S':
		return space
	case 'h', 'H':
		return horizontalSpace
	case 'v', 'V':
		return verticalSpace
	}
	return nil
}

var posixRanges = map[string]string{
	"Lower": "az", "Upper": "AZ", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09", "XDigit": "09afAF",
	"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "  \t\t", "Space": "  \t\r",
	"Cntrl": "\x00\x1f\x7f\x7f", "ASCII": "\x00\x7f", "L1": "\x00\u00ff", "all": "\x00\U0010FFFF",
}

// namedSet finds a POSIX class or a Unicode category.
func namedSet(name string) (set, bool) {
	if ranges, ok := posixRanges[name]; ok {
		return set{ranges: []rune(ranges)}, true
	}
	table := unicode.Categories[name]
	return set{table: table}, table != nil
}

func (s *set) empty() bool { return s.ranges == nil && s.members == nil }

func (s set) folded() set {
	s.ignoreCase = true
	return s
}

// has adds the parts that it looks at to work.
func (s *set) has(c rune, work *int) bool {
	found := s.lists(c, work)
	if !found && s.ignoreCase && 'a' <= c|0x20 && c|0x20 <= 'z' {
		found = s.lists(c^0x20, work)
	}
	return found != s.negated
}

func (s *set) lists(c rune, work *int) bool {
	*work += 1 + len(s.ranges)/16
	for i := 0; i < len(s.ranges); i += 2 {
		if s.ranges[i] <= c && c <= s.ranges[i+1] {
			return true
		}
	}
	for i := range s.members {
		if s.members[i].has(c, work) != s.intersect {
			return !s.intersect
		}
	}
	return s.intersect || s.table != nil && unicode.Is(s.table, c)
}
