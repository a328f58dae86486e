package jsonata_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/schema/jsonata"
)

var sound = []string{
	`$merge([$sift($, function($value, $key) {$key != 'state'}), {'status': $.'state'}])`,
	`$ ~> |lines|{"total": price * quantity}, ["price"]|`,
	"( /* cents */ $rate := 1e2; $each := λ($n)<n:n>{ $n * $rate }; lines.$each(price); )",
	"function($f, $xs)<f<n:n>a<n>?:a<n>>{ $map($xs, $f) }",
	`orders@$o#$i.lines[$o.id = orderId]^(>price, <sku){ sku: $sum(quantity) }`,
	"lines[].{ 'order': %.id, 'all': **.*, 'odd': `unit price` % 2 }",
	`$replace(name, /[/]\/(a|b){2}/im, "\u00e9\n") & total / 2 / -count`,
	`kind in ["a", "b"] and not ? [1..3, 7] : size ?: fallback ?? null`,
	`$substring(?, 0, 2)(größe) or and.or.function`,
	`paid ? "yes"`, "()", "[]", "{}",
}

var faulty = map[string]string{
	"":                        "line 1, column 1: expected a value, but found the end",
	"$merge([$, {'a': b})":    `line 1, column 20: expected "]", but found ")"`,
	"{\n  'é': 1 'b': 2\n}":   `line 2, column 10: expected "}", but found "'b'"`,
	"a == b":                  `line 1, column 4: expected a value, but found "="`,
	"a; b":                    `line 1, column 2: expected an operator, but found ";"`,
	"[1, 2,]":                 `line 1, column 7: expected a value, but found "]"`,
	"function(x) { x }":       `line 1, column 10: expected a variable such as $x, but found "x"`,
	"$ ~> |a|{}":              `line 1, column 11: expected "|", but found the end`,
	"a & 'b":                  "line 1, column 5: the string has no end",
	`"a\d"`:                   `line 1, column 3: the string has an unknown escape; write a backslash as \\`,
	"`a":                      "line 1, column 1: the name in backquotes has no end",
	"a /* b":                  "line 1, column 3: the comment has no end",
	"$match(a, /b)":           "line 1, column 11: the regular expression has no end",
	"function($a)<n { $a } b": `line 1, column 23: expected an operator, but found "b"`,
}

func TestSoundExpressionsPass(t *testing.T) {
	for _, expression := range append(sound, strings.Repeat("-a.", 10_000)+"b") {
		if err := jsonata.Check(expression); err != nil {
			t.Errorf("%.200s: %v", expression, err)
		}
	}
}

func TestAFaultNamesItsPlaceAndCause(t *testing.T) {
	for expression, want := range faulty {
		if err := jsonata.Check(expression); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", expression, err, want)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, opening := range []string{"(", "[", "{", "a?", "|", "$f(", "function(){"} {
		if err := jsonata.Check(strings.Repeat(opening, 100_000)); !errors.Is(err, jsonata.ErrTooDeep) {
			t.Errorf("%s: got %v", opening, err)
		}
	}
}

// FuzzCheck holds that a fault lies inside the text, and that a sound expression stays sound in brackets.
func FuzzCheck(f *testing.F) {
	for _, expression := range sound {
		f.Add(expression)
	}
	for expression := range faulty {
		f.Add(expression)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		err := jsonata.Check(expression)
		if fault, ok := errors.AsType[*jsonata.SyntaxError](err); ok && fault.Line > 1+strings.Count(expression, "\n") {
			t.Errorf("%v lies beyond the text", err)
		}
		if wrapped := jsonata.Check("(" + expression + ")"); err == nil && wrapped != nil && !errors.Is(wrapped, jsonata.ErrTooDeep) {
			t.Errorf("in brackets: %v", wrapped)
		}
	})
}
