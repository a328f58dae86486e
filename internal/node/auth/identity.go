package auth

import "github.com/schemaregistry/schema-registry/internal/registry"

// Identity is who a caller is, and what they may do.
type Identity struct {
	// Name is the actor in the history.
	Name string `json:"name"`
	// Open is set if the registry asks for no login, so that anyone may do anything.
	Open   bool     `json:"open"`
	Groups []string `json:"groups"`
	Grants []Grant  `json:"grants"`
}

// Grant is some permissions on some subjects.
type Grant struct {
	Allow []registry.Permission `json:"allow"`
	// Subjects has patterns as the access file writes them, with the caller's groups filled in.
	// A star that is part of a group's name is written as \*.
	Subjects []string `json:"subjects"`
}

// Identify describes a caller. It shows nothing about anyone else.
func Identify(caller registry.Caller) Identity {
	held, loggedIn := caller.Grants.(*grants)
	identity := Identity{Name: caller.Name, Open: !loggedIn, Groups: []string{}, Grants: []Grant{}}
	if !loggedIn {
		identity.Grants = []Grant{{Allow: []registry.Permission{registry.Admin}, Subjects: []string{registry.AnyContext + "*"}}}
		return identity
	}
	for _, group := range held.groups {
		identity.Groups = append(identity.Groups, group.String())
	}
	for _, g := range held.list {
		var described Grant
		for _, allowed := range g.Allow {
			described.Allow = append(described.Allow, registry.Permission(allowed))
		}
		for _, p := range g.Subjects {
			described.Subjects = append(described.Subjects, p.String())
		}
		identity.Grants = append(identity.Grants, described)
	}
	return identity
}
