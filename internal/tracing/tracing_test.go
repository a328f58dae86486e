package tracing

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAStepOutsideATraceAllocatesNothing(t *testing.T) {
	ctx := t.Context()
	allocations := testing.AllocsPerRun(100, func() {
		_, span := Start(ctx, "step")
		End(span, nil)
	})
	if allocations != 0 {
		t.Errorf("a step makes %v allocations", allocations)
	}
}

func TestATextThatIsCutStaysValid(t *testing.T) {
	text := Text("key", strings.Repeat("€", maxTextBytes)).Value.AsString()
	if !utf8.ValidString(text) || len(text) > maxTextBytes+utf8.UTFMax {
		t.Errorf("the text has %d bytes, and ends in %q", len(text), text[len(text)-4:])
	}
}
