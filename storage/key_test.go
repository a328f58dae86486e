package storage

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestKeysSortPartByPartInUTF16Order(t *testing.T) {
	alphabet := []rune{0, 1, 2, 3, 4, 'a', 0x7F, 0x80, 0x7FF, 0xD7FF, 0xE000, 0xF000, 0xFFFF, 0x10000, 0x10FFFF}
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() (parts []string) {
		for range random.IntN(3) {
			var part []rune
			for range random.IntN(3) {
				part = append(part, alphabet[random.IntN(len(alphabet))])
			}
			parts = append(parts, string(part))
		}
		return parts
	}
	for range 20_000 {
		a, b := draw(), draw()
		want := slices.CompareFunc(a, b, func(x, y string) int {
			return slices.Compare(utf16.Encode([]rune(x)), utf16.Encode([]rune(y)))
		})
		key := KindConfig.Key(a...)
		if got := cmp.Compare(key, KindConfig.Key(b...)); got != want {
			t.Fatalf("%q against %q gives %d, want %d", a, b, got, want)
		}
		hasReservedByte := strings.IndexByte(string(key), endOfKey) >= 0 || strings.IndexByte(string(key), 0xFF) >= 0
		if !slices.Equal(key.Parts(), a) || hasReservedByte {
			t.Fatalf("%q becomes %x, which reads as %q", a, string(key), key.Parts())
		}
	}
}

func TestSubjectsOfTheDefaultContextLeaveOutTheOthers(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	update(t, s, func(tx *Tx) {
		for _, subject := range []Subject{"!", ":-", ":.eu:a", NewSubject(DefaultContext, ":.odd"), ":x", "z"} {
			register(tx, subject, 1, "text")
		}
	})
	view(t, s, func(snapshot *Snapshot) {
		var names []string
		for subject := range snapshot.Subjects(DefaultContext, "") {
			names = append(names, subject.Name())
		}
		if want := []string{"!", ":-", ":.odd", ":x", "z"}; !slices.Equal(names, want) {
			t.Errorf("got %q, want %q", names, want)
		}
	})
}
