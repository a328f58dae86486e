package association

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

func invalid(format string, args ...any) error {
	return errcode.InvalidAssociation.Errorf(format, args...)
}

// Validate checks a request's resource and gives it its default type. Only a dry
// run may lack the id.
func Validate(request *Request, dryRun bool) error {
	request.Type = cmp.Or(request.Type, Topic)
	switch {
	case !validName(request.Name) || !validName(request.Namespace):
		return invalid(`"resourceName" and "resourceNamespace" each need 1 to 256 letters, digits, '.', '_' or '-'.`)
	case request.ID == "" && !dryRun:
		return invalid(`The request needs a "resourceId".`)
	case request.Type != Topic:
		return invalid("%.80q is not a resource type; use %q.", request.Type, Topic)
	case len(request.Items) == 0:
		return invalid(`The request needs at least one entry in "associations".`)
	}
	return nil
}

// validName reports whether a text may be the name or the namespace of a resource.
func validName(name string) bool {
	forbidden := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	return name != "" && utf8.RuneCountInString(name) <= 256 && !strings.ContainsFunc(name, forbidden)
}

// partsOf checks the items, and lists whether each is for the "key" or the "value".
func partsOf(items []Item) ([]string, error) {
	var parts []string
	for _, item := range items {
		part := cmp.Or(item.Part, defaultPart)
		switch {
		case part != "key" && part != "value":
			return nil, invalid(`%.80q is not an association type; use "key" or "value".`, part)
		case slices.Contains(parts, part):
			return nil, invalid("The association type %q occurs twice. Send each once.", part)
		case item.Subject != nil && *item.Subject == "":
			return nil, invalid(`The "subject" is empty. Name one, or leave it out.`)
		default:
			parts = append(parts, part)
		}
	}
	return parts, nil
}
