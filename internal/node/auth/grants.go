package auth

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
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

// groupPlaceholder stands in a pattern for the name of each of a caller's groups.
const groupPlaceholder = "{group}"

func (p pattern) hasGroup() bool {
	return strings.Contains(p.context, groupPlaceholder) || strings.Contains(p.name, groupPlaceholder)
}

// forGroup fills a group's name in. The pattern has been taken apart before, so a star
// or a colon in that name is plain text.
func (p pattern) forGroup(name string) pattern {
	p.context = strings.ReplaceAll(p.context, groupPlaceholder, name)
	p.name = strings.ReplaceAll(p.name, groupPlaceholder, name)
	return p
}

// String writes the pattern as the file does. A star that is plain text gets a backslash.
func (p pattern) String() string {
	plain := func(text string) string { return strings.ReplaceAll(text, "*", `\*`) }
	text := string(storage.NewSubject(plain(p.context), plain(p.name)))
	if p.context == "" {
		text = registry.AnyContext + plain(p.name)
	}
	if p.prefix {
		text += "*"
	}
	return text
}

// grants holds the grants of one caller, and the groups that they were picked by.
type grants struct {
	list   []grant
	groups []principal
}

// grantsFor picks the grants to a login.
func (f file) grantsFor(h holder) *grants {
	held := &grants{groups: slices.Compact(slices.SortedFunc(slices.Values(h.groups), comparePrincipals))}
	for _, g := range f.Grants {
		var groups []string
		for _, group := range held.groups {
			if slices.ContainsFunc(g.Groups, func(entry string) bool { return f.isGroup(g, entry, group) }) {
				groups = append(groups, group.name)
			}
		}
		isUser := slices.ContainsFunc(g.Users, func(entry string) bool { return f.isUser(entry, h) })
		switch {
		case len(groups) > 0 && g.isPerGroup():
			held.list = append(held.list, g.forGroups(groups))
		case len(groups) > 0 || isUser:
			held.list = append(held.list, g)
		}
	}
	return held
}

// isPerGroup reports whether a grant gives each group subjects of its own.
func (g grant) isPerGroup() bool {
	return !slices.ContainsFunc(g.Subjects, func(p pattern) bool { return !p.hasGroup() })
}

// forGroups is the grant with its subjects filled in for each of some groups.
func (g grant) forGroups(names []string) grant {
	filled := grant{Allow: g.Allow}
	for _, name := range names {
		for _, p := range g.Subjects {
			filled.Subjects = append(filled.Subjects, p.forGroup(name))
		}
	}
	return filled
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
