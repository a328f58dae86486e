// Package library asks whether jsonschema/v5 compiles a schema's own text, as a Go client
// that validates records has to.
//
// The library recurses without a limit and cannot be interrupted, so it gets only texts
// within fixed bounds, and nothing to load but the schema's references.
package library

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// mainURL is the address under which the library knows the schema.
const (
	baseURL = "schema://registry"
	mainURL = baseURL + "/schema.json"
)

// plain takes the library's prefix and the made-up address out of an error.
var plain = strings.NewReplacer("jsonschema: ", "", " in "+mainURL, "", mainURL, "", baseURL, "")

// errNotLoaded is the answer to the library's request for anything but a reference.
var errNotLoaded = errors.New("nothing is ever fetched")

// Objection is one reason why the library does not compile a schema.
type Objection struct {
	// Pointer locates the cause in the schema, such as "#/properties/id/pattern".
	Pointer string
	Reason  string
	// Pattern is set if the cause is a regular expression that Go does not have.
	Pattern bool
}

// Compile lists the library's objections to a text, ordered by their pointers. It has none
// for the faults of a reference, which has warnings of its own. tried is false for a text
// that is beyond the bounds.
func Compile(text string, imports []compat.Import) (objections []Objection, tried bool) {
	root, err := document.ParseJSON(text)
	if err != nil || !withinBounds(text, imports) {
		return nil, false
	}
	return objectionsTo(text, root, imports), true
}

// objectionsTo compiles a text that is within the bounds, and words the library's error.
func objectionsTo(text string, root jsontree.Value, imports []compat.Import) []Objection {
	// A team's own meta-schema cannot be fetched from here, which is no fault of the text.
	// The rest is then compiled by the draft that the registry takes it for.
	metaSchema := root.Get("$schema").Str()
	if strings.Contains(metaSchema, "://") && !strings.Contains(metaSchema, "json-schema.org") {
		editor := jsontree.NewEditor(root)
		editor.Delete(root, "$schema")
		text = editor.Text()
	}
	l := loader{unused: slices.Clone(imports)}
	err := l.compile(text)
	invalid, breaksMetaSchema := errors.AsType[*jsonschema.ValidationError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNotLoaded) && strings.HasPrefix(metaSchema, l.missing):
		reason := fmt.Sprintf("$schema is %.200q, which is no draft that it knows", metaSchema)
		return []Objection{{Pointer: "#/$schema", Reason: reason}}
	case errors.Is(err, errNotLoaded):
		// Clients differ in how they find a reference, so this says nothing about them.
		return nil
	case breaksMetaSchema && len(l.unused) < len(imports):
		// The library checks the schema itself before it loads a reference.
		return nil
	case breaksMetaSchema:
		return objectionsOf(invalid)
	}
	if wrapper, ok := errors.AsType[*jsonschema.SchemaError](err); ok {
		err = wrapper.Err
	}
	return []Objection{{Pointer: "#", Reason: plain.Replace(err.Error())}}
}

// loader hands the library a schema's references.
type loader struct {
	// unused holds the references that are not loaded yet. Each is loaded once at most,
	// since a relative $ref can give it ever new addresses.
	unused []compat.Import
	// missing is the address that could not be loaded, if any.
	missing string
}

// compile returns the library's error, or its panic as one.
func (l *loader) compile(text string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panics with %v", cause)
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft7 // The registry's draft for a text without $schema.
	compiler.LoadURL = l.load
	if err := compiler.AddResource(mainURL, strings.NewReader(text)); err != nil {
		return err
	}
	_, err = compiler.Compile(mainURL)
	return err
}

// load returns the reference whose name is the longest ending of an address.
func (l *loader) load(address string) (io.ReadCloser, error) {
	best, longest := -1, 0
	for i, imported := range l.unused {
		name := strings.TrimLeft(imported.Name, "./")
		if len(name) > longest && strings.HasSuffix("/"+address, "/"+name) {
			best, longest = i, len(name)
		}
	}
	if best < 0 {
		l.missing = address
		return nil, errNotLoaded
	}
	text := strings.TrimPrefix(l.unused[best].Text, document.BOM)
	l.unused = slices.Delete(l.unused, best, best+1)
	return io.NopCloser(strings.NewReader(text)), nil
}

// objectionsOf lists the innermost errors of a check against the meta-schema, each place once.
func objectionsOf(err *jsonschema.ValidationError) []Objection {
	leaves := leavesOf(err)
	slices.SortStableFunc(leaves, func(a, b *jsonschema.ValidationError) int {
		return cmp.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	var objections []Objection
	seen := map[string]bool{}
	for _, leaf := range leaves {
		objection := Objection{
			Pointer: "#" + leaf.InstanceLocation,
			Reason:  leaf.Message,
			Pattern: strings.Contains(leaf.Message, " is not valid") && strings.Contains(leaf.Message, "regex"),
		}
		cause := objection.Pointer
		if objection.Pattern {
			cause += objection.Reason // Draft 4 reports all the keys of patternProperties at one place.
		}
		if !seen[cause] {
			seen[cause] = true
			objections = append(objections, objection)
		}
	}
	return objections
}

// leavesOf lists the errors that have no causes. Where the meta-schema offers a choice,
// as between a schema and a list of them, it follows the branch that got deepest.
func leavesOf(err *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(err.Causes) == 0 {
		return []*jsonschema.ValidationError{err}
	}
	var all []*jsonschema.ValidationError
	isChoice := strings.HasSuffix(err.KeywordLocation, "/anyOf")
	for _, cause := range err.Causes {
		leaves := leavesOf(cause)
		switch {
		case !isChoice:
			all = append(all, leaves...)
		case all == nil || len(leaves[0].InstanceLocation) > len(all[0].InstanceLocation):
			all = leaves
		}
	}
	return all
}
