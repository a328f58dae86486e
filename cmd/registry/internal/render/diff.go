package render

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

const (
	contextLines = 1
	maxDiffLines = 200
	// A line of over maxLine characters is cut to the part around the place of interest,
	// starting leadIn characters before it.
	maxLine = 160
	leadIn  = 50
)

// Mark says what a line of a diff is. An unchanged line has the zero mark.
type Mark rune

// The marks.
const (
	Removed Mark = '-'
	Added   Mark = '+'
	// Gap stands for lines that are left out.
	Gap Mark = '⋮'
)

// DiffLine is a line of a diff, without its line break.
type DiffLine struct {
	Mark Mark
	// Number counts in the new text for an added line, else in the old.
	Number int
	Text   string
}

// Diff lists the lines that differ, with a little context. It is for reading,
// not for patching: long lines and long diffs are cut.
func Diff(before, after string) []DiffLine {
	before = withFinalNewline(before)
	after = withFinalNewline(after)
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	if err != nil {
		return nil // Only edits that overlap fail.
	}
	var lines []DiffLine
	shift := 0 // A line's number in the new text minus its number in the old.
	for i, hunk := range unified.Hunks {
		if i > 0 {
			lines = append(lines, DiffLine{Mark: Gap})
		}
		number := hunk.FromLine
		for _, l := range hunk.Lines {
			line := DiffLine{Number: number, Text: strings.TrimSuffix(l.Content, "\n")}
			switch l.Kind {
			case udiff.Insert:
				line.Mark = Added
				line.Number = number + shift
				shift++
			case udiff.Delete:
				line.Mark = Removed
				number++
				shift--
			default:
				number++
			}
			lines = append(lines, line)
		}
	}
	if len(lines) > maxDiffLines {
		lines = append(lines[:maxDiffLines], DiffLine{Mark: Gap})
	}
	return cutLongLines(lines)
}

// withFinalNewline also turns CRLF into LF, so that line endings never show as differences.
func withFinalNewline(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
}

// cutLongLines shortens the long lines. A replaced line, which may be a whole schema,
// is cut to the part where it starts to differ.
func cutLongLines(lines []DiffLine) []DiffLine {
	focus := make([]int, len(lines))
	for i := 1; i < len(lines); i++ {
		if lines[i-1].Mark == Removed && lines[i].Mark == Added {
			focus[i] = commonPrefix([]rune(lines[i-1].Text), []rune(lines[i].Text))
			focus[i-1] = focus[i]
		}
	}
	for i, line := range lines {
		before, after := splitAround([]rune(line.Text), focus[i])
		lines[i].Text = before + after
	}
	return lines
}

func commonPrefix(a, b []rune) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// splitAround splits a line at a character, and shortens both parts if the line is long.
func splitAround(line []rune, at int) (before, after string) {
	before, after = string(line[:at]), string(line[at:])
	if len(line) <= maxLine {
		return before, after
	}
	if at > leadIn {
		before = "…" + string(line[at-leadIn:at])
	}
	return before, phrase.Clip(after, maxLine-min(at, leadIn))
}
