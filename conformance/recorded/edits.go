package recorded

import "regexp"

// edit is a schema's text with an unrelated insertion, the mark. A fix must keep the mark
// unchanged, which shows that it did not simply return the old schema.
type edit struct{ text, mark string }

// insertion puts a mark behind the first match of a pattern.
type insertion struct {
	after *regexp.Regexp
	mark  string
}

var (
	rootObject   = regexp.MustCompile(`^\s*\{`)
	firstMessage = regexp.MustCompile(`\bmessage\s+\w+\s*\{`)
	textStart    = regexp.MustCompile(`^`)
	firstFields  = regexp.MustCompile(`"fields"\s*:\s*\[`)
	firstObject  = regexp.MustCompile(`\{`)
	whiteSpace   = insertion{after: textStart, mark: "\n \t \n"}
)

// insertions lists each format's edits, the most substantial first.
var insertions = map[string][]insertion{
	"AVRO": {
		{after: firstFields, mark: `{"name": "unrelated",  "type": "long", "default": 7, "doc": "Kept."},`},
		{after: firstObject, mark: `"unrelated":  "Kept.",`},
		whiteSpace,
	},
	"JSON": {
		{after: rootObject, mark: `"description":  "Kept.", "examples": [7],`},
		whiteSpace,
	},
	"PROTOBUF": {
		{after: firstMessage, mark: "\n  optional  int64 unrelated = 1899; // Kept.\n"},
		{after: firstMessage, mark: "\n  int64  unrelated = 1899; // Kept.\n"},
		{after: textStart, mark: "// Kept.\n"},
	},
}

// unrelatedEdits returns one edited text for each of the format's insertions that has a place in it.
func unrelatedEdits(format, text string) (edits []edit) {
	for _, i := range insertions[format] {
		match := i.after.FindStringIndex(text)
		if match == nil {
			continue
		}
		end := match[1]
		edits = append(edits, edit{text: text[:end] + i.mark + text[end:], mark: i.mark})
	}
	return edits
}
