package avro

import (
	"fmt"
	"strings"
)

// What a message quotes from a schema is bounded, since one schema can earn
// thousands of them.
const (
	maxQuoted     = 120
	maxListed     = 8
	maxLabelDepth = 3
)

// clip shortens a text for a message.
func clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
}

// listed joins the first few items for a message.
func listed(items []string) string {
	shown := make([]string, min(len(items), maxListed))
	for i := range shown {
		shown[i] = clip(items[i])
	}
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-maxListed)
	}
	return strings.Join(shown, ", ")
}

// label is the type in a few words, such as "array<string>" or "[null, Address]".
func (n *node) label() string { return n.labelTo(maxLabelDepth) }

// labelTo is label with at most depth levels of inner types.
func (n *node) labelTo(depth int) string {
	switch l := n.logical(); {
	case l.name == "decimal":
		return fmt.Sprintf("decimal(%d,%d)", l.precision, l.scale)
	case l.name != "" && n.kind != kindArray && n.kind != kindRecord:
		return l.name
	case n.kind.named():
		return clip(n.name.short)
	case n.kind.primitive() || depth == 0:
		return n.kind.String()
	case n.kind != kindUnion:
		return fmt.Sprintf("%s<%s>", n.kind, n.element().labelTo(depth-1))
	}
	var labels []string
	for _, branch := range n.inner[:min(len(n.inner), maxListed)] {
		labels = append(labels, branch.labelTo(depth-1))
	}
	if len(n.inner) > maxListed {
		labels = append(labels, "…")
	}
	return "[" + strings.Join(labels, ", ") + "]"
}

// title is the label together with the kind, such as "record Address" or "date (int)".
func (n *node) title() string {
	switch {
	case n.kind.named():
		return n.kind.String() + " " + clip(n.name.short)
	case n.kind.primitive() && n.logical().name != "":
		return fmt.Sprintf("%s (%s)", n.label(), n.kind)
	default:
		return n.label()
	}
}
