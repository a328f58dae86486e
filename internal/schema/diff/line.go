package diff

import (
	"cmp"
	"fmt"
	"strings"
)

// Line prints a difference as one line that starts with +, - or ~. Users' text is
// not escaped, so the caller must make the line safe to show.
func Line(d Difference) string {
	name := cmp.Or(d.Path, "(root)")
	aspect := d.Aspect
	switch d.Aspect {
	case "field":
		aspect = ""
	case "message", "reference", "metadata", "rule":
		name = d.Aspect + " " + d.Path
		aspect = ""
	}
	line := func(sign, value string) string {
		if detail := strings.TrimSpace(aspect + " " + value); detail != "" {
			return sign + " " + name + ": " + detail
		}
		return sign + " " + name
	}
	switch d.Kind {
	case Added:
		return line("+", d.After)
	case Removed:
		return line("-", d.Before)
	case Truncated:
		return fmt.Sprintf("~ and more; only the first %d differences are listed", maxDifferences)
	default:
		return line("~", cmp.Or(d.Before, "(none)")+" -> "+cmp.Or(d.After, "(none)"))
	}
}
