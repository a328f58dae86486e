package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// Line prints a difference as one line that starts with +, - or ~. Users' text is
// not escaped, so the caller must make the line safe to show.
func Line(d Difference) string {
	place := cmp.Or(d.Path, "(root)")
	aspect := d.Aspect
	switch d.Aspect {
	case "field":
		aspect = ""
	case "attribute":
		aspect = d.Name
	case "symbol", "branch":
	case "text":
		return fmt.Sprintf("~ no field differs, but the normalized text does at %s: %s", d.Within, change(d))
	default:
		// Whatever else comes or goes is a declaration, under its format's own keyword.
		isDeclaration := d.Kind == Added || d.Kind == Removed
		if isDeclaration || d.Aspect == "reference" || d.Aspect == "metadata" || d.Aspect == "rule" {
			place = d.Aspect + " " + d.Path
			aspect = ""
		}
	}
	line := func(sign, value string) string {
		if d.Number != nil {
			value += fmt.Sprint(" = ", *d.Number)
		}
		if detail := strings.TrimSpace(aspect + " " + value); detail != "" {
			return sign + " " + place + ": " + detail + whereElse(d)
		}
		return sign + " " + place
	}
	switch {
	case d.Kind == Added:
		return line("+", d.After)
	case d.Kind == Removed:
		return line("-", d.Before)
	case d.Kind == Truncated && d.Aspect == "schema":
		return "~ and perhaps more; a schema is invalid, or too large to compare in full"
	case d.Kind == Truncated:
		return fmt.Sprintf("~ and more; only the first %d differences are listed", maxDifferences)
	default:
		return line("~", change(d))
	}
}

func change(d Difference) string {
	return cmp.Or(d.Before, "(none)") + " -> " + cmp.Or(d.After, "(none)")
}

// whereElse ends a line with the branches and the other paths of a difference, if it has any.
func whereElse(d Difference) string {
	var notes []string
	if d.Within != "" {
		notes = append(notes, "in "+d.Within)
	}
	paths := otherPaths(d)
	if len(paths) > 0 {
		notes = append(notes, "also at "+phrase.List(paths, "and"))
	}
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, "; ") + ")"
}

// otherPaths lists as many of a difference's other paths as suit one line, and counts the rest.
func otherPaths(d Difference) []string {
	const maxLength = 80
	var paths []string
	length := 0
	for _, path := range d.AlsoAt {
		length += len(path)
		if length > maxLength && len(paths) > 0 {
			break
		}
		paths = append(paths, cmp.Or(path, "(root)"))
	}
	switch left := len(d.AlsoAt) - len(paths); {
	case d.MorePaths:
		return append(paths, "other paths")
	case left > 0:
		return append(paths, phrase.Count(left, "other path"))
	default:
		return paths
	}
}
