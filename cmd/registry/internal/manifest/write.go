package manifest

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// ErrExists is wrapped by the error for a file that [Write] will not replace.
var ErrExists = errors.New("already exists")

type file struct{ name, text string }

// Write puts a manifest and its schemas into a folder, and nothing outside it.
// Unless it may overwrite, it writes nothing if one of the files exists.
func Write(folder string, m plan.Manifest, overwrite bool) error {
	files, err := layOut(m)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range slices.Backward(files) {
		if _, err := root.Lstat(f.name); err == nil && !overwrite {
			return fmt.Errorf("%s %w", filepath.Join(folder, f.name), ErrExists)
		}
	}
	for _, f := range files {
		if err := errors.Join(root.MkdirAll(path.Dir(f.name), 0o777), root.WriteFile(f.name, []byte(f.text), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// layOut lists the files, the manifest last, so that it never names one that is
// not there yet.
func layOut(m plan.Manifest) ([]file, error) {
	var files []file
	entries, folders, names := []entry{}, namer{}, map[string]namer{}
	for _, s := range m.Subjects {
		folder := "schemas"
		context, name := registry.Subject(s.Name).Split()
		if context != storage.DefaultContext {
			folder = "contexts/" + folders.of(context[1:])
		}
		if names[folder] == nil {
			names[folder] = namer{}
		}
		e := entryFor(s, folder+"/"+names[folder].ofSchema(name, s.Type))
		entries, files = append(entries, e), append(files, file{e.File, formats.LaidOut(s.Text)})
	}
	text, err := render(document{Owns: m.Owns, Subjects: &entries})
	return append(files, file{FileName, text}), err
}

func render(doc document) (string, error) {
	root := toYAML(jsontext.NewDecoder(strings.NewReader(model.Encode(doc))))
	if len(doc.Owns) > 0 {
		root.Content[0].HeadComment = "With --prune, an apply deletes the subjects that match these and are not listed below.\nNarrow them to what is yours."
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return text.String(), err
}

func entryFor(s plan.DesiredSubject, stem string) entry {
	e := entry{Name: s.Name, File: stem + ".txt", Type: s.Type, Compatibility: s.Compatibility, Policy: s.Policy, Metadata: s.Metadata, RuleSet: s.RuleSet}
	for _, r := range s.References {
		e.References = append(e.References, reference(r))
	}
	inferable := false
	if format, err := files.Named(s.Type); err == nil {
		e.File, e.Type = stem+format.Extensions()[0], ""
		// An Avro type can come from a reference of any name, or from one of that one's.
		outline, err := format.Outline(s.Text)
		inferable = err == nil && strings.TrimSpace(s.Text) != "" && !slices.ContainsFunc(outline.Needs, func(name string) bool { return !e.refersTo(name) })
	}
	if !inferable {
		e.Infer = new(false)
	}
	return e
}

var (
	unportable = regexp.MustCompile(`[^A-Za-z0-9_.-]+|^[.-]+|\.+$`)
	// deviceName matches what Windows takes for a device, whatever the extension.
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

const maxStem = 100

// namer gives names their stems within one folder. It maps each stem, in lower
// case, to the name that has it.
type namer map[string]string

// ofSchema is [namer.of], but lets a subject that is named after its file, as
// Protobuf's serializers name imports, keep that name. Imports then find it.
func (n namer) ofSchema(name, schemaType string) string {
	if format, err := files.Named(schemaType); err == nil {
		stem, cut := strings.CutSuffix(name, format.Extensions()[0])
		if _, taken := n[strings.ToLower(stem)]; cut && !taken && (namer{}).of(stem) == stem {
			n[strings.ToLower(stem)] = name
			return stem
		}
	}
	return n.of(name)
}

// of is the name itself if every file system takes it and no other name differs
// from it only in case. Otherwise it ends in a digest of the name.
func (n namer) of(name string) string {
	stem := unportable.ReplaceAllString(name, "_")
	if deviceName.MatchString(stem) {
		stem = "_" + stem
	}
	stem = stem[:min(len(stem), maxStem)]
	for usable, digest := stem == name && name != "", sha256.Sum256([]byte(name)); ; usable = true {
		if owner, taken := n[strings.ToLower(stem)]; usable && (!taken || owner == name) {
			n[strings.ToLower(stem)] = name
			return stem
		}
		stem = fmt.Sprintf("%s_%x", stem, digest[:4])
	}
}
