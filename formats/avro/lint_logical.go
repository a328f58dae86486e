package avro

import (
	"fmt"
	"slices"
)

// logicalTypeOnField warns of a logicalType beside a field's name, unless the type repeats it.
func (l *linter) logicalTypeOnField(path string, f *field) {
	misplaced := f.json.Get("logicalType")
	repeats := func(u use) bool { return u.json.Get("logicalType").Str() == misplaced.Str() }
	if misplaced.Str() == "" || slices.ContainsFunc(f.typ.branches(), repeats) {
		return
	}
	message := fmt.Sprintf("The logicalType %q of %s is on the field and not inside its type, so clients see only %s.",
		clip(misplaced.Str()), path, f.typ.label())
	l.add(&logicalOnField, lintWarning{path: path, at: misplaced, message: message})
}

// logicalTypes warns of each of Avro's logical types that has no effect where it is
// written, in a type and the unnamed types inside it. Other names may be a team's own.
func (l *linter) logicalTypes(path string, u use) {
	for _, inner := range u.inner {
		l.logicalTypes(path, inner)
	}
	written := u.at.Get("logicalType")
	meant, known := logicalTypeNeeds(written.Str())
	if !known || u.logical().name == meant.name {
		return
	}
	reason := "it needs " + meant.needs
	switch {
	case meant.name != written.Str():
		reason = fmt.Sprintf("Avro spells it %q", meant.name)
	case u.kind.named() && !u.defines():
		reason = "it belongs in the definition of " + u.title()
	}
	message := fmt.Sprintf("The logicalType %q of %s is ignored, because %s.", clip(written.Str()), path, reason)
	l.add(&logicalIgnored, lintWarning{path: path, at: written, message: message})
}

// logicalNeed is one of Avro's logical types and what it has to be written on.
type logicalNeed struct{ name, needs string }

var logicalNeeds = []logicalNeed{
	{name: "decimal", needs: "bytes or a large enough fixed, a precision above 0 and a scale from 0 to the precision"},
	{name: "big-decimal", needs: "bytes"},
	{name: "uuid", needs: "a string or a fixed of 16 bytes"},
	{name: "date", needs: "an int"},
	{name: "time-millis", needs: "an int"},
	{name: "time-micros", needs: "a long"},
	{name: "timestamp-millis", needs: "a long"},
	{name: "timestamp-micros", needs: "a long"},
	{name: "timestamp-nanos", needs: "a long"},
	{name: "local-timestamp-millis", needs: "a long"},
	{name: "local-timestamp-micros", needs: "a long"},
	{name: "local-timestamp-nanos", needs: "a long"},
	{name: "duration", needs: "a fixed of 12 bytes"},
}

// logicalTypeNeeds finds one of Avro's logical types by any spelling of its name.
func logicalTypeNeeds(written string) (logicalNeed, bool) {
	if written == "" {
		return logicalNeed{}, false
	}
	written = spelling(written)
	for _, known := range logicalNeeds {
		if spelling(known.name) == written {
			return known, true
		}
	}
	return logicalNeed{}, false
}
