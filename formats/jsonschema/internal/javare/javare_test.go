package javare

import (
	"strings"
	"testing"
)

func TestSyntax(t *testing.T) {
	const accepted = `(?<!a)(?=b) (a)\1 (?<n1>a)\k<n1> a*+(?>b) \u00e9\x{1F600}\x41\0101\cA \Q(\E \Z\h\R \p{L}\pN\p{Alpha}\p{IsLatin}
		\p{Script=Latin}\p{InGreek} [\w-.] []a] [a-] [a&&[^b]] a{2}{3} {1,2000} } ] (?i)a(?-i:b) \-`
	const refused = `{id} a{,3} a{3,2} a{1 a{9999999999} (?P<n>a) (?<a_b>c) (?<a>b)(?<a>c) \k<a> (?#c) \u{41} \x4 \p{Greek} \p{Letter} \p{L
		[^] [[] [\b] [b-a] [a-\d] [\1] \0 a** *a (a a) (?i)* \g \i \E \`
	for valid, list := range map[bool]string{true: accepted, false: refused} {
		for source := range strings.FieldsSeq(list) {
			if _, err := Compile(source); valid != (err == nil) {
				t.Errorf("%s: %v", source, err)
			}
		}
	}
	if _, err := Compile(strings.Repeat("(", 2000)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("deep nesting gives %v", err)
	}
}

func TestFind(t *testing.T) {
	for _, c := range [][3]string{
		{`^x_`, "x_a", "ax_"},
		{`^(?!id$)\w+$`, "ids", "id"},
		{`(?<=a)b`, "ab", "cb"},
		{`^(a|bc)\1$`, "bcbc", "abc"},
		{`^a*+a|c`, "c", "aa"},
		{`^[a-z&&[^m]]{2,3}?$`, "abc", "am"},
		{`(?i)^[^a]B$`, "cb", "Ab"},
		{`\bé\p{Lu}\P{L}|\Q.\E`, ".", "a"},
		{`(?x) a \  b # comment`, "a b", "ab"},
	} {
		re, err := Compile(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if hit, miss := re.Find(c[1]), re.Find(c[2]); !hit.Found || miss.Found || !miss.Decided {
			t.Errorf("%s gives %v for %s and %v for %s", c[0], hit, c[1], miss, c[2])
		}
	}
}

func TestFindGivesUp(t *testing.T) {
	for source, text := range map[string]string{`^(a+)+b`: strings.Repeat("a", 50), `^a*$`: strings.Repeat("a", 50_000), `\p{InGreek}`: "α"} {
		if re, _ := Compile(source); re.Find(text).Decided {
			t.Errorf("%s was decided", source)
		}
	}
}

func TestSample(t *testing.T) {
	for _, source := range []string{`^[A-Z]{2}-\d+$`, `^(ab|c)+\1@x\.(com|org)$`, `^\p{IsGreek}[^a-z]*$`} {
		re, _ := Compile(source)
		for variant := range 4 {
			if sample, _ := re.Sample(12, variant); !re.Find(sample).Found || len([]rune(sample)) < 12 {
				t.Errorf("%s has the sample %q", source, sample)
			}
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`^(?<a>[\w&&[^b-d]]+?)\k<a>(?<!\Qx\E){2,}\p{Lu}|\uD83D\uDE00(?ix: y #z)`, "aaÉ")
	f.Fuzz(func(t *testing.T, source, text string) {
		re, err := Compile(source)
		if err != nil {
			return
		}
		sample, _ := re.Sample(len(text), len(text)%4)
		for _, text := range []string{text, sample} {
			if result := re.Find(text); result.Found && !result.Decided || result.Steps > 3*maxSteps {
				t.Fatalf("got %+v", result)
			}
		}
	})
}
