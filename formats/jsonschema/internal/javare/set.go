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

// The predefined classes, as pairs of a first and a last character.
var (
	digit           = []rune("09")
	word            = []rune("azAZ09__")
	space           = []rune("  \t\r")
	horizontalSpace = []rune("  \t\t\u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")
	verticalSpace   = []rune("\n\r\u0085\u0085\u2028\u2029")
	lineEnds        = []rune("\n\n\r\r\u0085\u0085\u2028\u2029")
)

func single(c rune) set { return set{ranges: []rune{c, c}} }

// dot is the set that "." matches, with or without the ends of lines.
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

// posixRanges holds the classes such as \p{Alpha}, as pairs of a first and a last
// character.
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

// folded returns the set ignoring the case of ASCII letters.
func (s set) folded() set {
	s.ignoreCase = true
	return s
}

// has reports whether the set has a character. It adds the cost of the lookup to work.
func (s *set) has(c rune, work *int) bool {
	found := s.lists(c, work)
	const caseBit = 0x20
	isLetter := 'a' <= c|caseBit && c|caseBit <= 'z'
	if !found && s.ignoreCase && isLetter {
		found = s.lists(c^caseBit, work)
	}
	return found != s.negated
}

// lists is like has, but ignores negated and ignoreCase.
func (s *set) lists(c rune, work *int) bool {
	*work += 1 + len(s.ranges)/16
	for i := 0; i < len(s.ranges); i += 2 {
		if s.ranges[i] <= c && c <= s.ranges[i+1] {
			return true
		}
	}
	// One member that has c decides a union, and one that lacks it an intersection.
	for i := range s.members {
		if s.members[i].has(c, work) != s.intersect {
			return !s.intersect
		}
	}
	return s.intersect || s.table != nil && unicode.Is(s.table, c)
}
