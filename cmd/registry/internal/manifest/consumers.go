package manifest

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// consumerEntry declares what a consumer reads a subject with: a file, or a version.
type consumerEntry struct {
	Name       string      `json:"name"`
	Subject    string      `json:"subject"`
	File       string      `json:"file,omitempty"`
	Type       string      `json:"type,omitempty"`
	References []reference `json:"references,omitempty"`
	Version    int32       `json:"version,omitzero"`
	Contact    string      `json:"contact,omitempty"`
	Expires    string      `json:"expires,omitempty"`
}

// consumers validates the declared consumers and reads their files.
func (l *loader) consumers() ([]plan.DesiredConsumer, error) {
	var all []plan.DesiredConsumer
	for i, e := range l.doc.Consumers {
		pointer := fmt.Sprint("/consumers/", i)
		if e.Name == "" || e.Subject == "" || (e.File == "") == (e.Version == 0) {
			return nil, l.errorAt(pointer, `a consumer needs a "name", a "subject", and either a "file" or a "version"`)
		}
		if _, err := when.Date(e.Expires); err != nil {
			return nil, l.errorAt(pointer+"/expires", "%v", err)
		}
		declaration := consumer.Declaration{Version: e.Version, Contact: e.Contact, Expires: e.Expires}
		if e.File != "" {
			if err := l.readReader(e, &declaration); err != nil {
				return nil, l.errorAt(pointer+"/file", "%w", err)
			}
		}
		all = append(all, plan.DesiredConsumer{Name: e.Name, Subject: e.Subject, Declaration: declaration})
	}
	return all, nil
}

// readReader reads a consumer's file. Its imports are another team's subjects, so none is inferred.
func (l *loader) readReader(e consumerEntry, declaration *consumer.Declaration) error {
	format, err := settings{Type: e.Type}.format()
	if err != nil {
		return err
	}
	file, err := l.schemas.Pick(pathFrom(l.folder.Dir, e.File), format)
	if err != nil {
		return err
	}
	declaration.Type = file.Format.Name()
	declaration.Text = file.Text
	for _, r := range e.References {
		r.Version = cmp.Or(r.Version, registry.Latest)
		declaration.References = append(declaration.References, model.Reference(r))
	}
	return nil
}

func (y *yamlFile) validateDeprecations(deprecations []plan.DesiredDeprecation, pointer string) error {
	for i, d := range deprecations {
		if _, err := when.Date(d.Sunset); err != nil {
			return y.errorAt(fmt.Sprint(pointer, "/", i, "/sunset"), "%v", err)
		}
	}
	return nil
}
