package recorded

import "regexp"

// edit is a schema's text with an insertion, the mark, that a fix must keep to the letter.
type edit struct{ text, mark string }

// insertion puts a mark behind the first match of a pattern.
type insertion struct {
	after *regexp.Regexp
	mark  string
}

var (
	rootObject   = regexp.MustCompile(`^\s*\{`)
	firstMessage = regexp.MustCompile(`\bmessage\s+\w+\s*\{`)
	whiteSpace   = insertion{regexp.MustCompile(`^`), "\n \t \n"}
)

// insertions lists each format's edits, the weightiest first.
var insertions = map[string][]insertion{
	"AVRO": {
		{regexp.MustCompile(`"fields"\s*:\s*\[`), `{"name": "unrelated",  "type": "long", "default": 7, "doc": "Kept."},`},
		{regexp.MustCompile(`\{`), `"unrelated":  "Kept.",`},
		whiteSpace,
	},
	"JSON": {
		{rootObject, `"description":  "Kept.", "examples": [7],`},
		whiteSpace,
	},
	"PROTOBUF": {
		{firstMessage, "\n  optional  int64 unrelated = 1899; // Kept.\n"},
		{firstMessage, "\n  int64  unrelated = 1899; // Kept.\n"},
		{whiteSpace.after, "// Kept.\n"},
	},
}

func unrelatedEdits(format, text string) (edits []edit) {
	for _, i := range insertions[format] {
		if at := i.after.FindStringIndex(text); at != nil {
			edits = append(edits, edit{text[:at[1]] + i.mark + text[at[1]:], i.mark})
		}
	}
	return edits
}
