package diff

import (
	"cmp"
	"fmt"
	"slices"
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

// shortName is a type's name without its namespace. A name that is a JSON file's stays whole.
func shortName(t *compat.Type) string {
	if strings.HasSuffix(t.Name, ".json") {
		return t.Name
	}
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
	if f.Oneof != "" {
		text += ", in oneof " + f.Oneof
	}
	if f.Default != "" {
		text += ", default " + f.Default
	}
	return text
}

// maxMembers is how many members of a type its summary names.
const maxMembers = 12

// summary is a type's label. For a type without a name it adds the members, as in
// "object {kind=card, number}", since nothing else tells one branch from another.
func summary(t *compat.Type) string {
	if t.Name != "" {
		return label(t)
	}
	members := slices.Clone(t.Symbols[:min(len(t.Symbols), maxMembers+1)])
	for _, f := range t.Fields[:min(len(t.Fields), maxMembers+1)] {
		members = append(members, cmp.Or(constant(f), f.Name))
	}
	for _, a := range t.Attributes[:min(len(t.Attributes), maxMembers+1)] {
		members = append(members, a.Name+" "+a.Value)
	}
	if len(members) == 0 {
		return label(t)
	}
	if len(members) > maxMembers {
		members = append(members[:maxMembers], "…")
	}
	return label(t) + " {" + strings.Join(members, ", ") + "}"
}

// constant gives "kind=card" for a field that can have only one value, and otherwise nothing.
func constant(f compat.Field) string {
	if len(f.Type.Symbols) != 1 {
		return ""
	}
	return f.Name + "=" + f.Type.Symbols[0]
}

// clipBoth shortens two versions of a text so that the place where they start to differ shows.
func clipBoth(before, after string) (string, string) {
	const leadIn = 40
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if same > maxQuoted-leadIn && max(len(before), len(after)) > maxQuoted {
		before = "…" + strings.ToValidUTF8(before[same-leadIn:], "")
		after = "…" + strings.ToValidUTF8(after[same-leadIn:], "")
	}
	return clip(before), clip(after)
}

// clip shortens a text to maxQuoted bytes without splitting a character.
func clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
}
