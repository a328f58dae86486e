package manifest

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
)

var (
	// unportable matches what some file system refuses in a name, or a tool would misread.
	unportable = regexp.MustCompile(`[^A-Za-z0-9_.-]+|^[.-]+|\.+$`)
	// deviceName matches what Windows takes for a device, whatever the extension.
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

const maxStemBytes = 100

// namer chooses the stems, which are file names without an extension, for the subjects
// or contexts in one directory. It maps each stem, in lower case, to the name that has it.
type namer map[string]string

// ofSchema is [namer.of] for a subject. Protobuf's serializers name an import's subject
// after its file. Such a subject keeps exactly that file name, so that imports find it.
func (n namer) ofSchema(name, schemaType string) string {
	format, err := files.FormatNamed(schemaType)
	if err != nil {
		return n.of(name)
	}
	stem, hasExtension := strings.CutSuffix(name, format.Extensions()[0])
	_, taken := n[strings.ToLower(stem)]
	if !hasExtension || taken || !isPortable(stem) {
		return n.of(name)
	}
	n[strings.ToLower(stem)] = name
	return stem
}

// of returns the name itself if every file system takes it and no other name differs
// from it only in case. Otherwise the stem ends in a digest of the name.
func (n namer) of(name string) string {
	digest := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", digest[:4])
	stem := name
	if !isPortable(name) {
		stem = portable(name) + suffix
	}
	for n.takenByAnother(stem, name) {
		stem += suffix
	}
	n[strings.ToLower(stem)] = name
	return stem
}

func (n namer) takenByAnother(stem, name string) bool {
	owner, taken := n[strings.ToLower(stem)]
	return taken && owner != name
}

func isPortable(name string) bool { return name != "" && portable(name) == name }

// portable changes a name so that every file system takes it.
func portable(name string) string {
	stem := unportable.ReplaceAllString(name, "_")
	if deviceName.MatchString(stem) {
		stem = "_" + stem
	}
	return stem[:min(len(stem), maxStemBytes)]
}
