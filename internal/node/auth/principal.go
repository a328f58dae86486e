package auth

import (
	"cmp"
	"slices"
	"strings"
)

// principal is the name of a group or of a token's holder, together with who vouches for it.
// The two parts are never joined for a comparison, so no name that one issuer hands out
// can pass for another's.
type principal struct {
	// issuer is empty for the names of the file itself, and for those of an issuer without a name.
	issuer string
	name   string
}

// principal reads "payments", or "staff:payments" if the file has an issuer called staff.
func (f file) principal(text string) principal {
	issuer, name, hasColon := strings.Cut(text, ":")
	if hasColon && issuer != "" && f.hasIssuer(issuer) {
		return principal{issuer: issuer, name: name}
	}
	return principal{name: text}
}

func (f file) principals(texts []string) []principal {
	all := make([]principal, len(texts))
	for i, text := range texts {
		all[i] = f.principal(text)
	}
	return all
}

func (f file) hasIssuer(name string) bool {
	return slices.ContainsFunc(f.OIDC, func(c oidcConfig) bool { return c.Name == name })
}

func (f file) hasUser(name string) bool {
	return slices.ContainsFunc(f.Users, func(u user) bool { return u.Name == name })
}

// String writes a principal as the file does.
func (p principal) String() string {
	if p.issuer == "" {
		return p.name
	}
	return p.issuer + ":" + p.name
}

func comparePrincipals(a, b principal) int {
	return cmp.Or(cmp.Compare(a.issuer, b.issuer), cmp.Compare(a.name, b.name))
}

// holder is all that grants can know a login by.
type holder struct {
	// user is empty for the holder of a token whom the file does not list.
	user string
	// issuer is the name of the issuer whose token was sent, if it has one.
	issuer string
	groups []principal
}

// isUser reports whether an entry of a grant's users names a holder: a listed user, "*"
// for any login, or "ci:*" for any token of the issuer ci.
func (f file) isUser(entry string, h holder) bool {
	if f.hasUser(entry) { // This comes first, because a user may be called "*".
		return entry == h.user
	}
	named := f.principal(entry)
	return named.name == "*" && (named.issuer == "" || named.issuer == h.issuer)
}

// isGroup reports whether an entry of a grant's groups names a group. In a grant that is
// made for each group, a final star stands for any rest of the name.
func (f file) isGroup(g grant, entry string, group principal) bool {
	named := f.principal(entry)
	if group.name == "" { // It would turn "{group}*" into every subject.
		return false
	}
	if prefix, hasStar := strings.CutSuffix(named.name, "*"); hasStar && g.isPerGroup() {
		return group.issuer == named.issuer && strings.HasPrefix(group.name, prefix)
	}
	return group == named
}
