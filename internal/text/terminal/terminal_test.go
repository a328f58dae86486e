package terminal

import (
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	const hostile = "é\t\x1b[2J\u202e\r\n::error::"
	if got, want := Line(hostile), "é\t"+`\x1b[2J\u202e\r\n::error::`; got != want {
		t.Errorf("Line gives %q, want %q", got, want)
	}
	if got, want := Lines(hostile), "é\t"+`\x1b[2J\u202e`+"\n"+`\u003a:error::`; got != want {
		t.Errorf("Lines gives %q, want %q", got, want)
	}
}

func TestCommandsForCIAreEscaped(t *testing.T) {
	for text, want := range map[string]string{
		" \u00a0::error::x":    " \u00a0" + `\u003a:error::x`,
		"a ###[error] ##vso[x": `a ##\u0023[error] #\u0023vso[x`,
		":.eu:a std::x ## b":   ":.eu:a std::x ## b",
	} {
		if got := Line(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestProgressStaysOutOfLogs(t *testing.T) {
	var log strings.Builder
	for progress, want := range map[*Progress]string{NewProgress(&log): "", {stream: &log}: clearLine + "copying: 1 of 4 (25%)" + clearLine} {
		log.Reset()
		progress.Report("copying", 1, 4)
		if progress.Done(); log.String() != want {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	}
}
