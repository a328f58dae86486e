package distinct

import (
	"strings"
	"testing"
)

func TestFirstItemsKeepTheirOrder(t *testing.T) {
	items := func() []string { return strings.Fields("b A a b c A") }
	for want, got := range map[string][]string{
		"b A a c": Of(items()),
		"b A c":   By(items(), strings.ToLower),
		"A c":     Without(items(), []string{"a", "b"}),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
