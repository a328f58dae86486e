package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Identity prints who a login is, and one line for each of its grants.
func Identity(w io.Writer, identity auth.Identity) {
	if identity.Open {
		fmt.Fprintln(w, "This registry has no access file, so anyone may do anything.")
		return
	}
	fmt.Fprintln(w, "User:  ", terminal.Line(identity.Name))
	if len(identity.Groups) > 0 {
		fmt.Fprintln(w, "Groups:", terminal.Line(strings.Join(identity.Groups, ", ")))
	}
	if len(identity.Grants) == 0 {
		fmt.Fprintln(w, "No grant matches this login. Ask for one in the registry's access file.")
	}
	for _, grant := range identity.Grants {
		var permissions []string
		for _, permission := range grant.Allow {
			permissions = append(permissions, string(permission))
		}
		line := strings.Join(permissions, ", ") + " on " + strings.Join(grant.Subjects, ", ")
		fmt.Fprintln(w, "Grant: ", terminal.Line(line))
	}
}
