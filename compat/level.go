package compat

import (
	"fmt"
	"slices"
	"strings"
)

// Level says which earlier versions a new schema must be compatible with, and in which
// directions.
type Level string

// The seven levels. The transitive ones cover every earlier version, the
// others only the latest.
const (
	None               Level = "NONE"
	Backward           Level = "BACKWARD"
	Forward            Level = "FORWARD"
	Full               Level = "FULL"
	BackwardTransitive Level = "BACKWARD_TRANSITIVE"
	ForwardTransitive  Level = "FORWARD_TRANSITIVE"
	FullTransitive     Level = "FULL_TRANSITIVE"
)

var levels = []Level{None, Backward, Forward, Full, BackwardTransitive, ForwardTransitive, FullTransitive}

// ParseLevel reads the name of a level in any letter case.
func ParseLevel(name string) (Level, error) {
	level := Level(strings.ToUpper(name))
	if slices.Contains(levels, level) {
		return level, nil
	}
	return "", fmt.Errorf("%.80q is not a compatibility level; use one of %v", name, levels)
}

// Transitive reports whether the level covers every earlier version.
func (l Level) Transitive() bool {
	return strings.HasSuffix(string(l), "_TRANSITIVE")
}

// Directions lists what the level checks, in the order findings are reported.
func (l Level) Directions() []Direction {
	switch l {
	case Backward, BackwardTransitive:
		return []Direction{NewReadsOld}
	case Forward, ForwardTransitive:
		return []Direction{OldReadsNew}
	case Full, FullTransitive:
		return []Direction{OldReadsNew, NewReadsOld}
	default:
		return nil
	}
}

// Direction says which of two schemas reads and which writes.
type Direction string

// The two directions.
const (
	NewReadsOld Direction = "backward"
	OldReadsNew Direction = "forward"
)
