package auth

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// validate refuses a file that cannot mean what its author wants. The warnings are
// about parts that have no effect in a file that otherwise works.
func (f file) validate() (warnings []string, err error) {
	if len(f.Users) == 0 && len(f.OIDC) == 0 {
		return nil, errors.New("nobody could log in; list users or oidc")
	}
	if err := errors.Join(f.validateUsers(), f.validateAWSKeys(), f.OIDC.validate()); err != nil {
		return nil, err
	}
	for i, g := range f.Grants {
		if err := f.validateGrant(g); err != nil {
			return nil, fmt.Errorf("grant %d %w", i+1, err)
		}
		idle := f.idleEntries(g)
		if len(idle) == len(g.Users)+len(g.Groups) {
			return nil, fmt.Errorf("grant %d can match nobody: %s; correct the grant or remove it", i+1, idle[0])
		}
		for _, reason := range slices.Concat(idle, g.strayBraces()) {
			warnings = append(warnings, fmt.Sprintf("grant %d: %s", i+1, reason))
		}
	}
	return warnings, nil
}

func (f file) validateUsers() error {
	// An identity is something that no two users may share.
	type identity struct{ kind, value string }
	taken := map[identity]bool{}
	for i, u := range f.Users {
		switch {
		case u.Name == "" || strings.Contains(u.Name, ":"):
			return fmt.Errorf("user %d needs a name without a colon", i+1)
		case len(u.Secrets)+len(u.AWSKeys) == 0 && u.Certificate == "" && u.Token == "":
			return fmt.Errorf("user %q cannot log in; give it secrets, a certificate or a token", u.Name)
		}
		identities := []identity{
			{kind: "name", value: u.Name},
			{kind: "certificate", value: u.Certificate},
			{kind: "token", value: u.Token},
		}
		for _, id := range identities {
			if id.value != "" && taken[id] {
				return fmt.Errorf("two users have the %s %q; keep one", id.kind, id.value)
			}
			taken[id] = true
		}
	}
	return nil
}

var issuerName = regexp.MustCompile(`^[\w.-]*$`)

func (all issuerConfigs) validate() error {
	for i, c := range all {
		if issuer, err := url.Parse(c.Issuer); err != nil || issuer.Host == "" {
			return errors.New("oidc needs the issuer's URL")
		}
		if c.Audience == "" {
			return errors.New("oidc needs an audience, or a token for any of the issuer's applications would do")
		}
		if !issuerName.MatchString(c.Name) || c.Name == unnamedIssuer {
			return fmt.Errorf("an issuer cannot be called %.40q; use letters, digits, dots and dashes, and not %q", c.Name, unnamedIssuer)
		}
		for path, required := range c.RequiredClaims {
			if required == "" {
				return fmt.Errorf("the required claim %.80q has no value; give the one that tokens must have", path)
			}
		}
		if c.SignIn != nil {
			if err := c.SignIn.validate(); err != nil {
				return err
			}
		}
		for _, earlier := range all[:i] {
			switch {
			case earlier.Issuer == c.Issuer:
				return fmt.Errorf("oidc lists the issuer %.200q twice; keep one", c.Issuer)
			case earlier.Name == c.Name:
				return errors.New("two issuers have the same name, or none, so the groups of one would pass for the other's; " +
					"give each a name of its own")
			}
		}
	}
	return nil
}

// validateGrant returns an error that continues the words "grant 1".
func (f file) validateGrant(g grant) error {
	if len(g.Users)+len(g.Groups) == 0 || len(g.Allow) == 0 || len(g.Subjects) == 0 {
		return errors.New("needs users or groups, allow, and subjects")
	}
	if slices.ContainsFunc(g.Subjects, pattern.hasGroup) && (len(g.Users) > 0 || !g.isPerGroup()) {
		return fmt.Errorf("uses %s, so it may list only groups, and only subjects with %[1]s; move the rest to another grant",
			groupPlaceholder)
	}
	for _, entry := range g.Users {
		if !f.hasUser(entry) && f.principal(entry).name != "*" {
			return fmt.Errorf("names %q, who is not listed under users", entry)
		}
	}
	for _, entry := range g.Groups {
		rest := entry
		if g.isPerGroup() {
			rest = strings.TrimSuffix(entry, "*")
		}
		if strings.Contains(rest, "*") && !f.isStarredName(g, entry) {
			return fmt.Errorf(`names the group %.80q, but a star may only end a group in a grant whose subjects use %s; `+
				`for any login, write users: ["*"]`, entry, groupPlaceholder)
		}
	}
	return nil
}

// isStarredName reports whether an entry with a star is the name of a real group: one
// that a listed user has, or an OAuth scope such as "schemas:*".
func (f file) isStarredName(g grant, entry string) bool {
	named := f.principal(entry)
	readsScopes := func(c oidcConfig) bool { return c.Name == named.issuer && isScopeClaim(c.GroupsClaim) }
	return f.hasMember(g, entry) || (named.name != "*" && slices.ContainsFunc(f.OIDC, readsScopes))
}

// idleEntries says, for each of a grant's users and groups that no login can match, why not.
func (f file) idleEntries(g grant) (reasons []string) {
	for _, entry := range g.Users {
		if slices.ContainsFunc(f.Users, func(u user) bool { return u.Name == entry && !f.canLogIn(u) }) {
			reasons = append(reasons, fmt.Sprintf("the user %q has only a token, which is of no issuer under oidc%s", entry, f.issuerHint()))
		}
	}
	for _, entry := range g.Groups {
		named := f.principal(entry)
		fromToken := named.name != "" && f.hasIssuer(named.issuer)
		if !fromToken && !f.hasMember(g, entry) {
			reasons = append(reasons, fmt.Sprintf("no user has the group %.80q, and it is of no issuer under oidc%s", entry, f.issuerHint()))
		}
	}
	return reasons
}

// issuerHint shows how to write the names of an issuer, if there is one.
func (f file) issuerHint() string {
	if len(f.OIDC) == 0 || f.OIDC[0].Name == "" {
		return ""
	}
	return fmt.Sprintf(" (an issuer's names are written as %s:NAME)", f.OIDC[0].Name)
}

func (f file) canLogIn(u user) bool {
	return len(u.Secrets)+len(u.AWSKeys) > 0 || u.Certificate != "" || f.hasIssuer(f.principal(u.Token).issuer)
}

// hasMember reports whether a listed user can log in with a group that a grant's entry names.
func (f file) hasMember(g grant, entry string) bool {
	isNamed := func(group string) bool { return f.isGroup(g, entry, f.principal(group)) }
	return slices.ContainsFunc(f.Users, func(u user) bool { return f.canLogIn(u) && slices.ContainsFunc(u.Groups, isNamed) })
}

// strayBraces points out the subjects that look like a misspelt placeholder.
func (g grant) strayBraces() (reasons []string) {
	for _, p := range g.Subjects {
		if strings.Contains(strings.ReplaceAll(p.String(), groupPlaceholder, ""), "{") {
			reasons = append(reasons, fmt.Sprintf("the braces in %.80q are plain text; the only placeholder is %s", p, groupPlaceholder))
		}
	}
	return reasons
}
