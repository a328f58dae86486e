package protobuf

import (
	"maps"
	"testing"
)

const commented = `// A licence.

syntax = "proto3";
package shop;

// Set off.

// An order.
// It has lines.
message Order {
  int64 id = 1; // Never reused.
  /** What was
   * bought. */
  map<string, int32> lines = 2;
  int32 plain = 3;
  oneof payment {
    // The last digits.
    string card = 4;
  }
  enum State {
    OPEN = 0; /* Not paid. */
  }
}`

func TestCommentsBelongToTheirDeclarations(t *testing.T) {
	want := map[string]string{
		"shop.Order":            "An order.\nIt has lines.",
		"shop.Order.id":         "Never reused.",
		"shop.Order.lines":      "What was\nbought.",
		"shop.Order.card":       "The last digits.",
		"shop.Order.State.OPEN": "Not paid.",
	}
	got := format{}.Comments(commented)
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzComments(f *testing.F) {
	f.Add(commented)
	f.Fuzz(func(_ *testing.T, source string) { format{}.Comments(source) })
}
