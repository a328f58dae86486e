package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// texts reports the first place at which the normalized texts of two schemas differ, if any.
func (l *list) texts(before, after compat.Schema) {
	if before.Text() == after.Text() {
		return
	}
	earlier, later := normalized(before), normalized(after)
	if earlier == later {
		return
	}
	d, isJSON := firstDifferentToken(earlier, later)
	if !isJSON {
		d = firstDifferentLine(earlier, later)
	}
	d.Kind = Changed
	d.Aspect = "text"
	l.add(d)
}

// normalized is the normalized text, or the stored one of a schema that cannot be normalized.
func normalized(schema compat.Schema) string {
	text, err := schema.Normalized()
	if err != nil {
		return schema.Text()
	}
	return text
}

// firstDifferentToken compares two JSON texts, and names the place by a JSON pointer.
func firstDifferentToken(before, after string) (d Difference, found bool) {
	earlier := jsontext.NewDecoder(strings.NewReader(before))
	later := jsontext.NewDecoder(strings.NewReader(after))
	for {
		// The texts are equal so far, so one offset serves both.
		offset := earlier.InputOffset()
		b, errBefore := earlier.ReadToken()
		a, errAfter := later.ReadToken()
		if errBefore != nil || errAfter != nil {
			return Difference{}, false
		}
		if b.Kind() != a.Kind() || before[offset:earlier.InputOffset()] != after[offset:later.InputOffset()] {
			pointer := cmp.Or(string(later.StackPointer()), "the top")
			return Difference{Within: clip(pointer), Before: excerpt(before[offset:]), After: excerpt(after[offset:])}, true
		}
	}
}

// excerpt is the start of the rest of a JSON text.
func excerpt(rest string) string {
	const length = 60
	return phrase.Clip(strings.TrimLeft(rest, ":,"), length)
}

// firstDifferentLine compares two texts that are known to differ.
func firstDifferentLine(before, after string) Difference {
	for number := 1; ; number++ {
		earlier, restBefore, _ := strings.Cut(before, "\n")
		later, restAfter, _ := strings.Cut(after, "\n")
		if earlier != later || (restBefore == "" && restAfter == "") {
			return Difference{Within: fmt.Sprint("line ", number), Before: strings.TrimSpace(earlier), After: strings.TrimSpace(later)}
		}
		before, after = restBefore, restAfter
	}
}
