package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
)

// ErrUnknownFormat is wrapped by the error for a file whose extension belongs to no format.
var ErrUnknownFormat = errors.New("the extension tells no schema type")

// FormatNamed finds a format by its schemaType or extension, in any letter case.
func FormatNamed(name string) (compat.Format, error) {
	for _, format := range formats.All() {
		if strings.EqualFold(format.Name(), name) {
			return format, nil
		}
	}
	if format := formatByExtension("." + name); format != nil {
		return format, nil
	}
	return nil, fmt.Errorf("%.80q is not a schema type; use one of %s", name, strings.Join(formats.Names(), ", "))
}

// FormatOf finds a format by a file's extension, in any letter case. It returns nil
// for an unknown extension. The path may end in a name, as in "orders.avdl#Order".
func FormatOf(address string) compat.Format {
	path, _ := Reader{}.Split(address)
	return formatByExtension(path)
}

func formatByExtension(path string) compat.Format {
	for _, format := range formats.All() {
		_, translated := languageByExtension(format, path)
		if translated || hasExtension(format, path) {
			return format
		}
	}
	return nil
}

func hasExtension(format compat.Format, path string) bool {
	return slices.Contains(format.Extensions(), extensionOf(path))
}
