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
	if got, want := Lines(hostile), "é\t"+`\x1b[2J\u202e`+"\n::error::"; got != want {
		t.Errorf("Lines gives %q, want %q", got, want)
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
