package auth

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// pattern selects subjects: one name, or with a final star a prefix, in one
// context or in every one.
type pattern struct {
	context string // empty for every context
	name    string
	prefix  bool
}

// UnmarshalYAML reads "orders-value", "orders-*", ":.eu:*" or ":*:*".
func (p *pattern) UnmarshalYAML(node *yaml.Node) error {
	text, everywhere := strings.CutPrefix(node.Value, registry.AnyContext)
	if !everywhere {
		p.context, text = registry.Subject(text).Split()
	}
	p.name, p.prefix = strings.CutSuffix(text, "*")
	switch {
	case strings.Contains(p.context+p.name, "*"):
		return fmt.Errorf(`line %d: in %.80q, a star may stand only at the end, or for the context as in ":*:"`,
			node.Line, node.Value)
	case p.name == "" && !p.prefix:
		return fmt.Errorf(`line %d: %.80q names no subject; end it in a star for a whole context`, node.Line, node.Value)
	}
	return nil
}

// covers reports whether the pattern selects a subject. A subject without a name
// stands for its whole context, and the pattern must then select all of that.
func (p pattern) covers(subject registry.Subject) bool {
	context, name := subject.Split()
	anyContext := p.context == ""
	// A pattern for one context never covers the scope that spans them all.
	sameContext := p.context == context && context != registry.Everywhere.Context()
	if !anyContext && !sameContext {
		return false
	}
	if p.prefix {
		return strings.HasPrefix(name, p.name)
	}
	return name == p.name
}

// grants holds the grants of one caller.
type grants struct{ list []grant }

// grantsFor picks the grants to a user or to any of some groups. user is empty for
// the holder of a token whom the file does not list.
func (f file) grantsFor(user string, groups []string) *grants {
	isMember := func(group string) bool { return slices.Contains(groups, group) }
	var list []grant
	for _, g := range f.Grants {
		if slices.Contains(g.Users, user) || slices.ContainsFunc(g.Groups, isMember) {
			list = append(list, g)
		}
	}
	return &grants{list: list}
}

// includes reports whether a grant gives a permission. Admin stands for all of them.
// Every permission includes read, since the answer to a write shows what is stored.
func (g grant) includes(wanted registry.Permission) bool {
	return wanted == registry.Read ||
		slices.Contains(g.Allow, permission(wanted)) ||
		slices.Contains(g.Allow, permission(registry.Admin))
}

// Allows reports whether the caller has a permission on a subject.
func (gs *grants) Allows(wanted registry.Permission, subject registry.Subject) bool {
	for _, g := range gs.list {
		if !g.includes(wanted) {
			continue
		}
		for _, p := range g.Subjects {
			if p.covers(subject) {
				return true
			}
		}
	}
	return false
}

// Sees reports whether the caller has any grant in a context.
func (gs *grants) Sees(context string) bool {
	everywhere := context == registry.Everywhere.Context()
	for _, g := range gs.list {
		for _, p := range g.Subjects {
			if everywhere || p.context == "" || p.context == context {
				return true
			}
		}
	}
	return false
}
