package fix

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// editor collects edits to the new schema's source. All else in the text stays as it is.
type editor struct {
	old, file *tree.File
	edits     []edit
	// restored has what has been brought back from the old schema.
	restored map[*tree.Decl]bool
	// lastIDs has the highest id that each struct has, or had.
	lastIDs map[*tree.Type]int
}

type edit struct {
	idl.Span
	text string
}

func newEditor(old, file *tree.File) *editor {
	return &editor{old: old, file: file, restored: map[*tree.Decl]bool{}, lastIDs: map[*tree.Type]int{}}
}

func (e *editor) replace(at idl.Span, text string) {
	e.edits = append(e.edits, edit{Span: at, text: text})
}

func (e *editor) insert(offset int, text string) {
	e.replace(idl.Span{Start: offset, End: offset}, text)
}

// text applies the edits. Of two that overlap it leaves out the later, which a further fix can make.
func (e *editor) text() string {
	source := e.file.Source
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	usesCRLF := strings.Contains(source, "\r\n")
	var out strings.Builder
	copied := 0
	for _, edit := range slices.Compact(e.edits) {
		if edit.Start < copied {
			continue
		}
		text := strings.ReplaceAll(edit.text, "\r\n", "\n")
		if usesCRLF {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		out.WriteString(source[copied:edit.Start] + text)
		copied = edit.End
	}
	return out.String() + source[copied:]
}

// margin gives the blanks before an offset, and reports whether its line has nothing else before it.
func (e *editor) margin(offset int) (string, bool) {
	before := e.file.Source[:offset]
	text := strings.TrimRight(before, " \t")
	return before[len(text):], text == "" || strings.HasSuffix(text, "\n")
}

// appendMember adds a member before the brace that closes a definition. It takes its margin and
// separator from the last member, which may be nil.
func (e *editor) appendMember(closer int, last *tree.Decl, text string) {
	text = strings.TrimRight(text, ",; ")
	indent, separator := "  ", ""
	if last != nil {
		lastText := last.Text()
		separator = lastText[len(strings.TrimRight(lastText, ",;")):]
		if margin, startsLine := e.margin(last.Span.Start); startsLine {
			indent = margin
		}
	}
	switch margin, startsLine := e.margin(closer); {
	case startsLine:
		e.insert(closer-len(margin), indented(text+separator, indent))
	case last != nil && separator == "":
		e.insert(closer-len(margin), ", "+text)
	default:
		e.insert(closer-len(margin), " "+text+separator)
	}
}

// indented gives each line of a member a margin and an ending.
func indented(text, margin string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "*") {
			line = " " + line // It goes on with a doc comment.
		}
		out.WriteString(margin + line + "\n")
	}
	return out.String()
}

// remove deletes a member, with its line if that has nothing else.
func (e *editor) remove(member *tree.Decl) {
	at := member.Span
	margin, startsLine := e.margin(at.Start)
	at.Start -= len(margin)
	if rest, _, _ := strings.Cut(e.file.Source[at.End:], "\n"); startsLine && strings.TrimSpace(rest) == "" {
		at.End += len(rest) + len("\n")
	}
	e.replace(at, "")
}

// setOrInsert replaces a part of a declaration, or inserts it between two texts if the author left it out.
func (e *editor) setOrInsert(at idl.Span, before, text, after string) {
	if at.Start == at.End {
		text = before + text + after
	}
	e.replace(at, text)
}

func (e *editor) setID(f *tree.Field, id int) { e.setOrInsert(f.IDAt, "", strconv.Itoa(id), ": ") }

func (e *editor) setNumber(v *tree.Value, number int32) {
	e.setOrInsert(v.NumberAt, " = ", fmt.Sprint(number), "")
}

func (e *editor) setRequiredness(f *tree.Field, r tree.Requiredness) {
	if r == tree.DefaultRequiredness {
		e.replace(idl.Span{Start: f.RequirednessAt.Start, End: f.TypeAt.Start}, "")
	} else {
		e.setOrInsert(f.RequirednessAt, "", string(r), " ")
	}
}

// unusedID gives an id above all that a struct has in either version, or 0 if there is none. old may be nil.
func (e *editor) unusedID(old, owner *tree.Type) int {
	if e.lastIDs[owner] == 0 {
		for _, f := range slices.Concat(cmp.Or(old, owner).Fields, owner.Fields) {
			e.lastIDs[owner] = max(e.lastIDs[owner], int(f.ID))
		}
	}
	if e.lastIDs[owner] == math.MaxInt16 {
		return 0
	}
	e.lastIDs[owner]++
	return e.lastIDs[owner]
}
