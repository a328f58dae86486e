package diff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxQuoted is how many bytes of a user's text a difference repeats.
const maxQuoted = 200

// number is a field's number, or empty in a format that does not number fields.
func number(f compat.Field) string {
	if f.Number == 0 {
		return ""
	}
	return strconv.Itoa(f.Number)
}

// shortName is a type's name without its namespace.
func shortName(t *compat.Type) string {
	return t.Name[strings.LastIndex(t.Name, ".")+1:]
}

// label is the format's word for a type. It adds a length, or a precision and a
// scale, where that word lacks them, so that a change to one of those shows.
func label(t *compat.Type) string {
	switch {
	case t.Kind == compat.KindFixed:
		return fmt.Sprintf("%s(%d)", t.Label, t.Size)
	case t.Kind == compat.KindDecimal && t.Scale != -1 && !strings.HasSuffix(t.Label, ")"):
		return fmt.Sprintf("%s(%d,%d)", t.Label, t.Precision, t.Scale)
	default:
		return cmp.Or(t.Label, string(t.Kind))
	}
}

// declaration sums up a field that is added or removed, as in "int, default 1".
func declaration(f compat.Field) string {
	text := label(f.Type)
	if f.Number != 0 {
		text += " = " + number(f)
	}
	if f.Optional {
		text += ", optional"
	}
	if f.Default != "" {
		text += ", default " + f.Default
	}
	return text
}

// clip shortens a text to maxQuoted bytes without splitting a character.
func clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
}
