package jsonrecord

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxPointerBytes bounds the JSON Pointers of one record together. Each repeats the keys
// above it, so they can be far longer than the record.
const maxPointerBytes = 64 << 20

// Mark is a decoder's note of how one value was written.
type Mark struct {
	// Offset is where the value starts in the decoder's JSON.
	Offset int
	Branch string
}

// Branches turns the marks in a record's JSON into [compat.Record.Branches]. The marks must
// be in the order of their offsets. The error is a [*compat.DecodeError].
func Branches(text string, marks []Mark) (map[string]string, error) {
	if len(marks) == 0 {
		return nil, nil
	}
	l := locator{tokens: json.NewDecoder(strings.NewReader(text)), marks: marks, branches: map[string]string{}}
	l.tokens.UseNumber()
	if err := l.value(Root("")); err != nil {
		return nil, &compat.DecodeError{Message: err.Error()}
	}
	return l.branches, nil
}

// locator reads JSON to find the path of each mark.
type locator struct {
	tokens *json.Decoder
	// marks holds those that have not been reached yet.
	marks    []Mark
	branches map[string]string
	size     int
}

// value reads one value, with all that it holds.
func (l *locator) value(at *Path) error {
	token, err := l.tokens.Token()
	if err != nil {
		return err
	}
	for len(l.marks) > 0 && int64(l.marks[0].Offset) < l.tokens.InputOffset() {
		pointer := at.Pointer()
		l.branches[pointer] = l.marks[0].Branch
		l.size += len(pointer) + len(l.marks[0].Branch)
		l.marks = l.marks[1:]
	}
	if l.size > maxPointerBytes {
		return fmt.Errorf("the list of the record's branches would be longer than its limit of %d MiB", maxPointerBytes>>20)
	}
	opener, isContainer := token.(json.Delim)
	if !isContainer {
		return nil
	}
	for i := 0; l.tokens.More(); i++ {
		inner := at.Element(i)
		if opener == '{' {
			key, err := l.tokens.Token()
			if err != nil {
				return err
			}
			inner = at.Member(fmt.Sprint(key))
		}
		if err := l.value(inner); err != nil {
			return err
		}
	}
	_, err = l.tokens.Token()
	return err
}

// Choices hands [compat.Record.Branches] to an encoder, and keeps track of those that it used.
type Choices struct {
	branches map[string]string
	unused   map[string]string
	// size counts the bytes of the pointers that were looked up.
	size int
}

// NewChoices starts with all the branches unused.
func NewChoices(branches map[string]string) *Choices {
	return &Choices{branches: branches, unused: maps.Clone(branches)}
}

// At gives the branch that was chosen for a value, or "" if none was.
func (c *Choices) At(at *Path) string {
	if len(c.branches) == 0 || c.size > maxPointerBytes {
		return ""
	}
	pointer := at.Pointer()
	c.size += len(pointer)
	delete(c.unused, pointer)
	return c.branches[pointer]
}

// Check refuses a record for which a choice has been passed over.
func (c *Choices) Check() error {
	if len(c.unused) == 0 {
		return nil
	}
	if c.size > maxPointerBytes {
		return &compat.EncodeError{Message: fmt.Sprintf("the paths of its branches are longer than the limit of %d MiB", maxPointerBytes>>20)}
	}
	pointer := slices.Min(slices.Collect(maps.Keys(c.unused)))
	return &compat.EncodeError{Message: fmt.Sprintf("a branch is given for %.200q, where the record has none to choose", pointer)}
}
