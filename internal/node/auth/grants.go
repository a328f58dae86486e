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
		return fmt.Errorf(`line %d: in %.80q, a star may stand only at the end, or for the context as in ":*:"`, node.Line, node.Value)
	case p.name == "" && !p.prefix:
		return fmt.Errorf(`line %d: %.80q names no subject; end it in a star for a whole context`, node.Line, node.Value)
	}
	return nil
}

// covers reports whether the pattern selects a subject, or for a scope without
// a name every subject in it.
func (p pattern) covers(subject registry.Subject) bool {
	context, name := subject.Split()
	if p.context != "" && (p.context != context || context == registry.Everywhere.Context()) {
		return false
	}
	return name == p.name || p.prefix && strings.HasPrefix(name, p.name)
}

// grants is the grants of one caller.
type grants struct{ list []grant }

// of picks the grants to a user, who is empty if not listed, and to some groups.
func (f file) of(user string, groups []string) *grants {
	return &grants{slices.DeleteFunc(slices.Clone(f.Grants), func(g grant) bool {
		return !slices.Contains(g.Users, user) && !slices.ContainsFunc(g.Groups, func(name string) bool { return slices.Contains(groups, name) })
	})}
}

// Allows lets admin stand for every permission, and every permission include
// read: a write's answer and a refusal both show what is there.
func (gs *grants) Allows(wanted registry.Permission, subject registry.Subject) bool {
	for _, g := range gs.list {
		if wanted != registry.Read && !slices.Contains(g.Allow, permission(wanted)) && !slices.Contains(g.Allow, permission(registry.Admin)) {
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

func (gs *grants) Sees(context string) bool {
	return slices.ContainsFunc(gs.list, func(g grant) bool {
		return slices.ContainsFunc(g.Subjects, func(p pattern) bool {
			return p.context == "" || p.context == context || context == registry.Everywhere.Context()
		})
	})
}
