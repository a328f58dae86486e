// Package terminal writes for a person at a terminal. It escapes users' text so
// that it cannot control the terminal or a CI runner, and draws
// progress that stays out of logs.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mattn/go-isatty"
)

// Is reports whether a stream is a terminal.
func Is(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// Line escapes the characters that would move the cursor, start an escape
// sequence or a new line, or reorder what follows. Tabs stay. It also escapes
// what a CI runner would take for a command in its log.
func Line(text string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for _, r := range text {
		if isControl(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return withoutCommands(safe.String())
}

func isControl(r rune) bool {
	isPlain := r == '\t' || (r >= ' ' && r <= '~')
	return !isPlain && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// commandMarks escapes the marks that GitHub Actions, Azure Pipelines and TeamCity obey anywhere
// in a line. It escapes the second character, since a backslash may stand before the first.
var commandMarks = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`, "##teamcity[", `#\u0023teamcity[`)

// withoutCommands escapes those marks, and the "::" that GitHub Actions obeys at the start
// of a line, even an indented one.
func withoutCommands(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\u003a`, 1)
	}
	return commandMarks.Replace(line)
}

// JSON is [Lines] for JSON text. The result is valid JSON with the same value. DEL
// is escaped first, because Go's escape for it, \x7f, is not JSON.
func JSON(text string) string { return Lines(strings.ReplaceAll(text, "\x7f", `\u007f`)) }

// Lines is [Line] for a text of several lines. It keeps the line breaks.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

const (
	redrawEvery = 100 * time.Millisecond
	clearLine   = "\r\x1b[K"
)

// Progress is one line that is redrawn as work goes on. It draws nothing on a
// stream that is no terminal. It is safe for concurrent use.
type Progress struct {
	stream io.Writer // nil if nothing is drawn
	mu     sync.Mutex
	drawn  time.Time // zero while no line is shown
}

// NewProgress draws on a stream, usually standard error.
func NewProgress(stream io.Writer) *Progress {
	if !Is(stream) {
		return &Progress{}
	}
	return &Progress{stream: stream}
}

// Report shows how much of something is done. A total of 0 means unknown.
func (p *Progress) Report(what string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stream == nil || time.Since(p.drawn) < redrawEvery {
		return
	}
	p.drawn = time.Now()
	line := fmt.Sprintf("%s: %d", Line(what), done)
	if total > 0 {
		line += fmt.Sprintf(" of %d (%d%%)", total, 100*done/total)
	}
	_, _ = io.WriteString(p.stream, clearLine+line)
}

// Done removes the line.
func (p *Progress) Done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.drawn.IsZero() {
		_, _ = io.WriteString(p.stream, clearLine)
		p.drawn = time.Time{}
	}
}
