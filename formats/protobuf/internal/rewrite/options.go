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

func (n *normalizer) options(_ string, list *[]tree.Option) {
	var options []tree.Option
	uses := map[*tree.Field][]tree.Value{}
	for _, option := range *list {
		extension := option.Name.Extension
		if extension != nil {
			option.Name, option.Value, option.Path = n.name(option.Name), option.Nested(), nil
		}
		if !option.Is("default") { // What a default is depends on its field.
			option.Value = n.value(option.Value, option.Place)
		}
		if extension != nil && extension.Label != tree.Repeated {
			if uses[extension] = append(uses[extension], option.Value); len(uses[extension]) > 1 {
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

func (n *normalizer) name(name tree.Name) tree.Name {
	if name.Extension != nil && n.grow(len(name.Extension.Extend.Scope)) {
		name.Text = name.Full()
	}
	return name
}

// merge joins the literals after the last value that is not one.
func (n *normalizer) merge(values []tree.Value, option tree.Option) tree.Value {
	if last := values[len(values)-1]; last.Kind != tree.Literal {
		return last
	}
	var items []tree.Value
	for _, value := range values {
		if items = append(items, value.Items...); value.Kind != tree.Literal {
			items = nil
		}
	}
	literal, clashes := tree.NewLiteral(items)
	for at := range literal.Items {
		if item := &literal.Items[at]; clashes[at] {
			item.Items = distinct.By(item.Items, text.PrintValue)
			if len(item.Items) > 1 && isSingular(option.Name.Extension.Type.Message, item.Key.Text) {
				n.lose(option.Place, tree.SplitOption, "("+option.Name.Text+")."+item.Key.Text)
			}
		}
	}
	return tidy(literal)
}

func isSingular(m *tree.Message, name string) bool {
	// Options have few fields; a search through a huge message would be quadratic.
	const most = 1000
	return m != nil && slices.ContainsFunc(m.Wire[:min(len(m.Wire), most)], func(f *tree.Field) bool { return f.Name == name && !f.Many() })
}

func (n *normalizer) value(v tree.Value, at tree.Place) tree.Value {
	if v.Kind == tree.Word {
		number, exact := plainDecimal(v.Text)
		if n.grow(len(number) - len(v.Text)); !exact {
			n.lose(at, tree.RoundedNumber, v.Text+" to "+number)
		}
		v.Text = number
	}
	items := make([]tree.Value, len(v.Items))
	for i, item := range v.Items {
		items[i] = n.value(item, at)
		items[i].Key = n.name(item.Key)
	}
	if v.Items = items; v.Kind == tree.Literal {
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

func keyText(key tree.Name) string {
	if key.Custom {
		return "[" + key.Text + "]"
	}
	return key.Text
}

// number matches a magnitude: an integer in hex or octal, or else a decimal
// with an exponent short enough to expand.
var number = sync.OnceValue(func() *regexp.Regexp {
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
	match := number().FindStringSubmatch(magnitude)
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
	rounded, rest := new(big.Int).QuoRem(new(big.Int).Mul(value.Num(), thousand), value.Denom(), new(big.Int))
	exact = rest.Sign() == 0
	if half := rest.Lsh(rest, 1).Cmp(value.Denom()); half > 0 || half == 0 && rounded.Bit(0) == 1 {
		rounded.Add(rounded, big.NewInt(1))
	}
	plain = strings.TrimSuffix(strings.TrimRight(value.SetFrac(rounded, thousand).FloatString(3), "0"), ".")
	if negative {
		plain = "-" + plain
	}
	return plain, exact
}
