package rewrite

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// options normalizes a list of options in place. Custom options get their full names, several
// uses of one that is not repeated are merged, and the list is sorted by name.
func (n *normalizer) options(_ string, list *[]tree.Option) {
	var options []tree.Option
	// uses collects the values of each custom option that is not repeated. Only its first use
	// stays in the list, and receives the merged value.
	uses := map[*tree.Field][]tree.Value{}
	for _, option := range *list {
		extension := option.Name.Extension
		if extension != nil {
			option.Name = n.name(option.Name)
			option.Value = option.Nested()
			option.Path = nil
		}
		if !option.Is("default") { // A default is normalized with its field, whose type matters.
			option.Value = n.value(option.Value, option.Place)
		}
		if extension != nil && extension.Label != tree.Repeated {
			uses[extension] = append(uses[extension], option.Value)
			if len(uses[extension]) > 1 {
				continue
			}
		}
		options = append(options, option)
	}
	for i, option := range options {
		if values := uses[option.Name.Extension]; len(values) > 1 {
			options[i].Value = n.merge(values, option)
		}
	}
	slices.SortStableFunc(options, func(a, b tree.Option) int { return strings.Compare(a.Name.Text, b.Name.Text) })
	*list = options
}

// name expands the name of a custom option to the full name of its extension.
func (n *normalizer) name(name tree.Name) tree.Name {
	if name.Extension != nil && n.grow(len(name.Extension.Extend.Scope)) {
		name.Text = name.Full()
	}
	return name
}

// merge combines several values of one option. A value that is not a message literal replaces
// all before it, and the literals that follow it are merged key by key.
func (n *normalizer) merge(values []tree.Value, option tree.Option) tree.Value {
	if last := values[len(values)-1]; last.Kind != tree.Literal {
		return last
	}
	var items []tree.Value
	for _, value := range values {
		if value.Kind == tree.Literal {
			items = append(items, value.Items...)
		} else {
			items = nil
		}
	}
	literal, repeatedKeys := tree.NewLiteral(items)
	for at := range literal.Items {
		if item := &literal.Items[at]; repeatedKeys[at] {
			item.Items = distinct.By(item.Items, text.PrintValue)
			if len(item.Items) > 1 && isSingular(option.Name.Extension.Type.Message, item.Key.Text) {
				n.noteQuirk(option.Place, tree.SplitOption, "("+option.Name.Text+")."+item.Key.Text)
			}
		}
	}
	return tidy(literal)
}

// isSingular reports whether the message has a field of that name that is not repeated.
func isSingular(m *tree.Message, name string) bool {
	// Options have few fields; a search through a huge message would be quadratic.
	const maxSearched = 1000
	if m == nil {
		return false
	}
	fields := m.Wire[:min(len(m.Wire), maxSearched)]
	return slices.ContainsFunc(fields, func(f *tree.Field) bool { return f.Name == name && !f.IsRepeated() })
}

// value normalizes the numbers and the keys in a value, at any depth.
func (n *normalizer) value(v tree.Value, at tree.Place) tree.Value {
	if v.Kind == tree.Word {
		rounded, exact := plainDecimal(v.Text)
		n.grow(len(rounded) - len(v.Text))
		if !exact {
			n.noteQuirk(at, tree.RoundedNumber, v.Text+" to "+rounded)
		}
		v.Text = rounded
	}
	items := make([]tree.Value, len(v.Items))
	for i, item := range v.Items {
		items[i] = n.value(item, at)
		items[i].Key = n.name(item.Key)
	}
	v.Items = items
	if v.Kind == tree.Literal {
		literal, _ := tree.NewLiteral(items)
		return tidy(literal)
	}
	return v
}

// tidy sorts a literal's keys, drops empty lists and unwraps those of one element.
func tidy(literal tree.Value) tree.Value {
	literal.Items = slices.DeleteFunc(literal.Items, func(item tree.Value) bool { return len(item.Elements()) == 0 })
	for i, item := range literal.Items {
		if elements := item.Elements(); len(elements) == 1 {
			literal.Items[i] = elements[0]
			literal.Items[i].Key = item.Key
		}
	}
	slices.SortStableFunc(literal.Items, func(a, b tree.Value) int { return strings.Compare(keyText(a.Key), keyText(b.Key)) })
	return literal
}

// keyText is a key as it is printed, which is what keys are sorted by.
func keyText(key tree.Name) string {
	if key.Custom {
		return "[" + key.Text + "]"
	}
	return key.Text
}

// numberPattern matches a number without its sign: an integer in hex or octal, which is group
// 1, or else a decimal with an exponent short enough to expand.
var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(0[xX][[:xdigit:]]+|0[0-7]*)|[1-9]\d*|\d+\.\d*|\d+(?:\.\d*)?[eE]-?\d{1,3})$`)
})

// plainDecimal rounds a number half-even to three decimals, and returns any
// other word as it is.
func plainDecimal(word string) (plain string, exact bool) {
	const maxDigits = 400
	magnitude, negative := strings.CutPrefix(word, "-")
	if magnitude == "" || magnitude[0] > '9' || len(word) > maxDigits {
		return word, true
	}
	match := numberPattern().FindStringSubmatch(magnitude)
	if match == nil {
		return word, true
	}
	value := new(big.Rat)
	if integer, ok := new(big.Int).SetString(match[1], 0); ok {
		value.SetInt(integer)
	} else if _, ok := value.SetString(magnitude); !ok {
		return word, true
	}
	thousand := big.NewInt(1000)
	scaled := new(big.Int).Mul(value.Num(), thousand)
	thousandths, remainder := new(big.Int).QuoRem(scaled, value.Denom(), new(big.Int))
	exact = remainder.Sign() == 0

	// Round up if the remainder is more than a half, or exactly a half after an odd digit.
	versusHalf := remainder.Lsh(remainder, 1).Cmp(value.Denom())
	isOdd := thousandths.Bit(0) == 1
	if versusHalf > 0 || (versusHalf == 0 && isOdd) {
		thousandths.Add(thousandths, big.NewInt(1))
	}
	plain = value.SetFrac(thousandths, thousand).FloatString(3)
	plain = strings.TrimSuffix(strings.TrimRight(plain, "0"), ".")
	if negative {
		plain = "-" + plain
	}
	return plain, exact
}
