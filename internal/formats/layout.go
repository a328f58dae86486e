package formats

import "github.com/go-json-experiment/json/jsontext"

// LaidOut indents a schema that is stored as compact JSON, keeping the spelling
// of its strings and numbers. Any other text is laid out already.
func LaidOut(text string) string {
	value := jsontext.Value(text)
	if value.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return string(value) + "\n"
}
