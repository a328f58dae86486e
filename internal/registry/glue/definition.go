package glue

import (
	"cmp"
	"errors"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Definition is a schema's text with its format.
type Definition struct{ Format, Text string }

func (d Definition) blob() storage.Blob { return storage.Blob{d.Format, d.Text} }

// checkNotBlank is needed because to the registry, a blank text asks for the latest version's.
func (d Definition) checkNotBlank() error {
	if strings.TrimSpace(d.Text) == "" {
		return errcode.InvalidSchema.Errorf("The SchemaDefinition is blank. Send the schema's text.")
	}
	return nil
}

// VersionKind declares the records that keep a version's definition as it was sent, in their blob.
// They are written with their version and removed with it.
var VersionKind = &registry.Kind{
	ID:        storage.KindGlueVersion,
	Name:      "glueVersion",
	Scope:     registry.ScopeInKey,
	MayRead:   registry.MayReadScope,
	Describe:  registry.DescribeByKey,
	Undo:      registry.Always(registry.UndoSkips),
	Hidden:    func(storage.Edit) bool { return true },
	Migration: &registry.Migration{Noun: "Glue definition", Export: exportDefinition},
}

// keptVersion is the stored value of such a record.
type keptVersion struct {
	// UUID is set if the version has adopted one.
	UUID string `json:"uuid,omitempty"`
}

func keep(tx *registry.Tx, version storage.VersionKey, value keptVersion, definition Definition) {
	record := storage.Record{Value: model.Encode(value), Blob: tx.Records.PutBlob(definition.blob())}
	tx.Records.Put(numberedKey(storage.KindGlueVersion, version), record)
}

// Load reads a version's definition: as it was sent to Glue's API, or else the stored text. Glue
// has no references, so an Avro schema comes with the types that it refers to.
func Load(v *registry.View, version Version) (Definition, error) {
	kind := storage.KindGlueVersion
	if version.Status == Failure {
		kind = storage.KindGlueFailure
	}
	record, _ := v.Records.Get(numberedKey(kind, version.VersionKey))
	if blob, ok := v.Records.Blob(record.Blob); ok {
		// The parsers of AWS's deserializers refuse a byte order mark.
		return Definition{Format: blob[0], Text: strings.TrimPrefix(blob[1], "\ufeff")}, nil
	}
	stored, err := v.Load(version.record)
	if err == nil && stored.Type == "AVRO" && len(stored.References) > 0 {
		stored.Text, err = v.Render(stored, "resolved")
	}
	return Definition{Format: stored.Type, Text: stored.Text}, err
}

// definitionIn gives a text the format of an existing schema.
func definitionIn(v *registry.View, subject registry.Subject, text string) (Definition, error) {
	if err := requireSchema(v, subject); err != nil {
		return Definition{}, err
	}
	format, err := formatOf(v, subject)
	definition := Definition{Format: format, Text: text}
	return definition, cmp.Or(err, definition.checkNotBlank())
}

// sentAs finds the live version that was sent as exactly this definition. It needs no parse, and
// tells apart the versions from another registry that are one schema here.
func sentAs(v *registry.View, subject registry.Subject, definition Definition) (Version, bool) {
	digest := definition.blob().Digest()
	for key, record := range v.Records.Scan(storage.KindGlueVersion.Key(string(subject))) {
		if record.Blob != digest {
			continue
		}
		if version, live := find(v, versionAt(key)); live {
			return version, true
		}
	}
	return Version{}, false
}

// Outcome is what became of a definition that was looked up or registered.
type Outcome struct {
	Version
	// Format is the schema's, in which the definition was read.
	Format string
	// Refusal is set if a registration has ended in a failure.
	Refusal *registry.Refusal
}

// ByDefinition finds the version of a schema that has a definition, whatever its layout.
//
// A failure is found only while the definition would fail again. Once the cause is gone, a
// serializer therefore registers it anew, and nobody has to delete the failure first.
func ByDefinition(v *registry.View, subject registry.Subject, text string) (Outcome, error) {
	definition, err := definitionIn(v, subject, text)
	if err != nil {
		return Outcome{}, err
	}
	version, err := lookUp(v, subject, definition)
	return Outcome{Version: version, Format: definition.Format}, err
}

func lookUp(v *registry.View, subject registry.Subject, definition Definition) (Version, error) {
	if version, ok := sentAs(v, subject, definition); ok {
		return version, nil
	}
	notFound := versionNotFound("None of %.300q has this definition.", subject.Name())
	content, err := knownContent(v, subject.Context(), definition)
	if isNotFound(err) {
		return Version{}, notFound
	}
	if err != nil {
		return Version{}, err
	}
	found, err := lookUpIn(v, subject, content)
	if !isNotFound(err) {
		version, _ := find(v, found.VersionKey)
		return version, err
	}
	if failed, ok := failureOf(v, subject, definition); ok {
		verdict, err := v.Check(subject, content, registry.CheckOptions{})
		if err != nil || !verdict.Compatible() {
			return failed.version(), err
		}
	}
	return Version{}, notFound
}

// lookUpIn is [registry.View.Lookup] without falling through to other contexts.
func lookUpIn(v *registry.View, subject registry.Subject, content model.Content) (registry.Version, error) {
	found, err := v.Lookup(subject, content, registry.LookupOptions{})
	if err == nil && found.Subject != subject {
		return registry.Version{}, errcode.SchemaNotFound
	}
	return found, err
}

func isNotFound(err error) bool {
	return errors.Is(err, errcode.SubjectNotFound) || errors.Is(err, errcode.SchemaNotFound)
}

// Register adds a definition to a schema, or gives the version that has it already. One that its
// verdict refuses is no error, and is kept as a failure. The outcome has its format even after an error.
func Register(tx *registry.Tx, subject registry.Subject, text string) (Outcome, error) {
	definition, err := definitionIn(tx.View, subject, text)
	if err != nil {
		return Outcome{}, err
	}
	if version, ok := sentAs(tx.View, subject, definition); ok {
		return Outcome{Version: version, Format: definition.Format}, nil
	}
	version, err := register(tx, subject, definition)
	outcome := Outcome{Version: version, Format: definition.Format}
	refusal, refused := errors.AsType[*registry.Refusal](err)
	switch {
	case !refused:
		return outcome, err
	case isDisabled(tx.View, subject):
		return outcome, errcode.NotPermitted.Errorf("Compatibility DISABLED does not allow versioning. %s", disabledRule.Fix)
	}
	failed, err := putFailure(tx, subject, definition, refusal)
	outcome.Version = failed.version()
	outcome.Refusal = refusal
	return outcome, err
}

// register passes a definition to the registry's own rules.
func register(tx *registry.Tx, subject registry.Subject, definition Definition) (Version, error) {
	content, err := Content(tx, subject.Context(), definition)
	if err != nil {
		return Version{}, err
	}
	stored, verdict, err := tx.RegisterJudged(subject, registry.Request{Content: content})
	if err != nil {
		return Version{}, err
	}
	if isNew := verdict != nil; isNew && stored.Text != definition.Text {
		keep(tx, stored.VersionKey, keptVersion{}, definition)
	}
	version, _ := find(tx.View, stored.VersionKey)
	return version, nil
}

// Validate says why a definition is invalid, or gives an empty text. It reads nothing that is stored.
func Validate(v *registry.View, definition Definition) (problem string, err error) {
	if err := cmp.Or(checkFormat(definition.Format), definition.checkNotBlank()); err != nil {
		return "", err
	}
	source := check.ParsingFor(model.Config{}, false).Source(definition.Text, definition.Imports())
	err = v.Validate(definition.Format, source)
	if errors.Is(err, errcode.InvalidSchema) || errors.Is(err, errcode.SchemaTooLarge) {
		return err.Error(), nil
	}
	return "", err
}
