package protobuf_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/compat"
)

// fixes lists the fixes of a change, the safest first.
func fixes(t *testing.T, level compat.Level, old, changed compat.Schema) []compat.Repair {
	t.Helper()
	var all []compat.Repair
	for fix, err := range compat.Fixes(t.Context(), changed, history(level, old)) {
		all = append(all, must(fix, err))
	}
	return all
}

func TestTheSafetyOfTheBestFix(t *testing.T) {
	const twins = "message A { int32 n = 1; } message B { int32 n = 1; }"
	for name, c := range map[string]struct {
		old, changed, want string
		safety             compat.Safety
	}{
		"a retyped field":      {m3("int32 a = 1;"), m3("string a = 1;"), m3("string a = 2; reserved 1;"), compat.SafeFix},
		"a replaced field":     {m3("int32 a = 1;"), m3("string b = 1;"), m3(`string b = 2; reserved 1; reserved "a";`), compat.SafeFix},
		"a new required field": {m2(""), m2("required int32 a = 1;"), m2("optional int32 a = 1;"), compat.SafeFix},
		"a replaced member": {
			m3("oneof o { int32 a = 1; }"), m3("oneof o { string b = 1; }"),
			m3("oneof o { string b = 2; int32 a = 1 [deprecated = true]; }"), compat.SafeFix,
		},
		"a renamed record": {
			proto3 + "\n// Old.\nmessage A { int32 n = 1; }\n", proto3 + "\nmessage B { int32 n = 1; }\n",
			proto3 + "\nmessage B { int32 n = 1; }\n\n// Old.\nmessage A { int32 n = 1; }\n", compat.SafeFix,
		},
		"bytes that may hold the message": {m3("bytes a = 1;"), m3("M a = 1;"), m3("M a = 2; reserved 1;"), compat.GuessFix},
		"a message with the same layout":  {m3("A a = 1;") + twins, m3("B a = 1;") + twins, m3("A a = 1;") + twins, compat.RevertFix},
		"a list that reads the old value": {m3("optional int32 a = 1;"), m3("repeated int32 a = 1;"), m3("optional int32 a = 1;"), compat.RevertFix},
	} {
		got := fixes(t, compat.Backward, parse(t, c.old), parse(t, c.changed))
		if len(got) == 0 || got[0].Text != c.want || got[0].Safety() != c.safety {
			t.Errorf("%s: got %+v\nwant the %s fix %s", name, got, c.safety, c.want)
		}
	}
}

func TestARenamedMessageIsAPrecaution(t *testing.T) {
	old := parse(t, m3("A a = 1;")+"message A { int32 n = 1; A next = 2; }")
	changed := parse(t, m3("B a = 1;")+"message B { int32 n = 1; B next = 2; }")
	findings := must(compat.Explain(changed, history(compat.Full, old)))
	if got := errorTypes(findings); got != "FIELD_NAMED_TYPE_CHANGED MESSAGE_REMOVED" {
		t.Fatalf("got %q", got)
	}
	for _, f := range findings {
		if !f.Precaution || !strings.Contains(f.Cause, "wire-compatible") {
			t.Errorf("got %+v", f)
		}
	}
	if got := fixes(t, compat.Full, old, changed); len(got) != 1 || got[0].Text != old.Source().Text {
		t.Errorf("got %+v, want only the old name back", got)
	}
}

func TestAMessageMovedToAnImportIsNotDeclaredTwice(t *testing.T) {
	const item = "message Item { int32 n = 1; }"
	old := parse(t, m3("Item a = 1;")+item)
	changed := parse(t, m3("Item a = 1;")+`import "item.proto";`, compat.Import{Name: "item.proto", Text: proto3 + item})
	findings := must(compat.Explain(changed, history(compat.Backward, old)))
	if len(findings) != 1 || !findings[0].Precaution || !strings.Contains(findings[0].Cause, "item.proto") {
		t.Errorf("got %+v", findings)
	}
	if got := fixes(t, compat.Backward, old, changed); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestSafeFixesMeetTheDefinition(t *testing.T) {
	checked := 0
	for seed := range uint64(300) {
		m := newModel(seed)
		oldText := m.String()
		for range 1 + m.IntN(3) {
			m.mutate()
		}
		newText := m.String()
		old := parse(t, oldText)
		for _, level := range []compat.Level{compat.Backward, compat.Forward, compat.Full} {
			fix := must(compat.Mend(t.Context(), parse(t, newText), history(level, old)))
			if fix == nil || fix.Safety() != compat.SafeFix {
				continue
			}
			checked++
			err := checkSafe(oldText, newText, fix.Text)
			if got := errorTypes(must(compat.Check(parse(t, fix.Text), history(level, old)))); got != "" {
				err = errors.New("it breaks " + got)
			}
			if err != nil {
				t.Errorf("seed %d at %s: %q is not safe: %v\n%s\nfrom\n%s", seed, level, fix.Description, err, fix.Text, newText)
			}
		}
	}
	if checked < 30 {
		t.Errorf("only %d safe fixes were checked", checked)
	}
}

// checkSafe holds a fix to the definition of safe, with descriptors that protocompile has linked.
func checkSafe(oldText, authorText, fixedText string) error {
	old, author := must(compile(oldText)), must(compile(authorText))
	fixed, err := compile(fixedText)
	if err != nil {
		return err
	}
	// Apart from numbers and the label required, the author's words stay, in their order.
	rest := fixedText
	for _, word := range regexp.MustCompile(`\b[A-Za-z]\w*`).FindAllString(authorText, -1) {
		_, after, found := strings.Cut(rest, word)
		if word == "required" {
			continue
		}
		if !found {
			return fmt.Errorf("the word %s is gone", word)
		}
		rest = after
	}
	for i := range fixed.Messages().Len() {
		m := fixed.Messages().Get(i)
		before, written := old.Messages().ByName(m.Name()), author.Messages().ByName(m.Name())
		if written == nil && before != nil {
			continue // An old message has been kept.
		}
		// Records name their message by its index.
		if written == nil || written.Index() != i {
			return fmt.Errorf("the message %s is invented or has moved", m.Name())
		}
		for j := range m.Fields().Len() {
			if err := checkSafeField(before, written, m.Fields().Get(j)); err != nil {
				return fmt.Errorf("%s: %w", m.Fields().Get(j).FullName(), err)
			}
		}
	}
	return nil
}

// checkSafeField compares a fixed field with the old message, which may be nil, and the author's.
func checkSafeField(before, written protoreflect.MessageDescriptor, f protoreflect.FieldDescriptor) error {
	oldAt := func(number protoreflect.FieldNumber) protoreflect.FieldDescriptor {
		if before == nil {
			return nil
		}
		return before.Fields().ByNumber(number)
	}
	authors := written.Fields().ByName(f.Name())
	switch {
	case f.HasDefault():
		return errors.New("a default is invented")
	case authors == nil:
		if old := oldAt(f.Number()); old == nil || old.Name() != f.Name() || valueType(old) != valueType(f) {
			return errors.New("the field is invented")
		}
	case valueType(authors) != valueType(f):
		return errors.New("the author's records no longer fit")
	case f.Cardinality() == protoreflect.Required && authors.Cardinality() != protoreflect.Required:
		return errors.New("the field has become required")
	case authors.Number() == f.Number():
	case oldAt(f.Number()) != nil:
		return errors.New("the new number receives old values")
	case oldAt(authors.Number()) == nil || valueType(oldAt(authors.Number())) == valueType(f):
		return errors.New("the field is moved although it read the old values")
	case !f.ContainingMessage().ReservedRanges().Has(authors.Number()) && f.ContainingMessage().Fields().ByNumber(authors.Number()) == nil:
		return errors.New("the old number is left free")
	}
	return nil
}

// valueType describes which values a field can hold, and which fields exclude it.
func valueType(f protoreflect.FieldDescriptor) string {
	description := f.Kind().String()
	switch {
	case f.IsMap():
		return "map of " + valueType(f.MapValue())
	case f.Message() != nil:
		description = string(f.Message().FullName())
	}
	if oneof := f.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		description += " in " + string(oneof.Name())
	}
	if f.IsList() {
		return "list of " + description
	}
	return description
}

func TestAMemberAddedInAReferenceMovesNoField(t *testing.T) {
	text := m3("geo.Pin pin = 1;")
	old := parse(t, text, address("oneof o { int32 a = 1; }"))
	changed := parse(t, text, address("oneof o { int32 a = 1; int32 b = 2; }"))
	if got := fixes(t, compat.Full, old, changed); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}
