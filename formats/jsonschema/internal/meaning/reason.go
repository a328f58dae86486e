package meaning

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Reason is a clause that says what is wrong with the value, such as "is
// longer than 5 characters".
func (v Violation) Reason() string {
	s := v.Schema()
	switch v.Keyword {
	case "false":
		return "is not allowed"
	case "type":
		return fmt.Sprintf("is %s, but must be of type %s", describe(v.Value), strings.Join(s.Types.Names(), " or "))
	case "enum":
		return fmt.Sprintf("is %s, which is not among the allowed values", describe(v.Value))
	case "required":
		return fmt.Sprintf("lacks the required property %.80q", v.Name)
	case "dependentRequired":
		return fmt.Sprintf("has %.80q but lacks %.80q", v.On, v.Name)
	case "pattern":
		return fmt.Sprintf("does not match the pattern %.120q", s.Pattern.String())
	case "format":
		return fmt.Sprintf("is not in the format %.40q", s.Format)
	case "uniqueItems":
		return "repeats an item"
	case "not":
		return fmt.Sprintf("is %s, which a not rules out", describe(v.Value))
	case "anyOf", "oneOf":
		if v.Overlap {
			return "matches more than one branch of a oneOf"
		}
		return fmt.Sprintf("is %s, which matches no branch of the %s", describe(v.Value), v.Keyword)
	}
	for _, bound := range s.Bounds {
		if bound.Keyword == v.Keyword {
			return fmt.Sprintf("is %s, but %s is %.40s", describe(v.Value), v.Keyword, bound.Value.Text)
		}
	}
	return v.countReason()
}

// countReason is the reason for a keyword that bounds a count, such as minItems or
// maxLength.
func (v Violation) countReason() string {
	s := v.Schema()
	noun, allowed := "characters", s.Length
	switch v.Keyword[len("min"):] {
	case "Items":
		noun, allowed = "items", s.ItemCount
	case "Properties":
		noun, allowed = "properties", s.PropertyCount
	case "Contains":
		noun, allowed = "items that match contains", s.ContainsCount
	}
	if strings.HasPrefix(v.Keyword, "min") {
		return fmt.Sprintf("has too few %s; the least is %d", noun, allowed.Min)
	}
	return fmt.Sprintf("has too many %s; the most is %d", noun, allowed.Max)
}

// describe quotes a short scalar, and names the type of any other value.
func describe(v Value) string {
	if v.Kind < jsontree.Array && len(v.Text) <= 40 {
		return v.String()
	}
	return v.Kind.String()
}
