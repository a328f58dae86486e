package auth

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// claim reads a claim that is a string or a list of strings. One of another shape names nobody.
func claim(claims jsontext.Value, path string) []string {
	value, _ := member(claims, path)
	var one string
	if value.Kind() == '"' && json.Unmarshal(value, &one) == nil {
		return []string{one}
	}
	var many []string
	_ = json.Unmarshal(value, &many) // The strings before an element of another kind still count.
	return many
}

// groupsIn reads the claim that lists a token's groups.
//
// OAuth separates scopes by spaces, so each word of those claims is a group, as is the whole
// text. No other claim is split: a member of "Former Admins" is not one of "Admins".
func groupsIn(claims jsontext.Value, path string) []string {
	groups := claim(claims, path)
	value, _ := member(claims, path)
	if isScopeClaim(path) && value.Kind() == '"' {
		groups = append(groups, strings.Fields(groups[0])...)
	}
	return groups
}

func isScopeClaim(path string) bool { return path == "scope" || path == "scp" }

// member follows a path such as "realm_access.roles" into nested objects. Names may hold
// dots too, as in "kubernetes.io.namespace", so each dot is tried as the end of a name.
// A member with the whole path for its name comes first.
func member(object jsontext.Value, path string) (jsontext.Value, bool) {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) != nil {
		return nil, false
	}
	if value, ok := members[path]; ok {
		return value, true
	}
	for i, char := range path {
		if char != '.' {
			continue
		}
		if value, ok := member(members[path[:i]], path[i+1:]); ok {
			return value, true
		}
	}
	return nil, false
}
