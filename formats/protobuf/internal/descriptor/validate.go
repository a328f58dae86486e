package descriptor

import (
	"errors"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// validator finds what Confluent's Java runtime cannot build a descriptor
// from, which is less than what protoc refuses. It keeps the first error.
type validator struct {
	// visible holds the file, its imports and what those import publicly.
	visible map[*tree.File]bool
	// enumValues and extensible cache each enum's value names and each message's extension
	// numbers.
	enumValues map[*tree.Enum]map[string]bool
	extensible map[*tree.Message]tree.NumberSet
	err        error
}

// Check returns the reason why no descriptor can be built from a linked file, or nil. It
// leaves out the errors in option values, which only [Build] finds.
func Check(f *tree.File) error {
	v := &validator{
		visible:    map[*tree.File]bool{f: true},
		enumValues: map[*tree.Enum]map[string]bool{},
		extensible: map[*tree.Message]tree.NumberSet{},
	}
	v.topLevel(f, v.markVisible(f, false, nil))
	for m := range f.AllMessages() {
		v.message(m)
	}
	tree.Visitor{Type: v.use, Field: v.field, Enum: v.enum, Extend: v.extend}.File(f)
	return v.err
}

// fail records an error, unless there is an earlier one.
func (v *validator) fail(at tree.Place, format string, args ...any) {
	if v.err == nil {
		v.err = at.Errorf(format, args...)
	}
}

// markVisible marks the files that f imports, and their public imports, as visible. It appends
// the newly visible files to found.
func (v *validator) markVisible(f *tree.File, onlyPublic bool, found []*tree.File) []*tree.File {
	for _, i := range f.Imports {
		if i.File != nil && !v.visible[i.File] && (i.Public || !onlyPublic) {
			v.visible[i.File] = true
			found = v.markVisible(i.File, true, append(found, i.File))
		}
	}
	return found
}

// isIdentifier reports whether a word is a valid name. The lexer also allows dots, minus signs
// and a leading digit in a word.
func isIdentifier(name string) bool {
	return name != "" && !strings.ContainsAny(name, "-.") && (name[0] < '0' || name[0] > '9')
}

// namespace returns a function that declares a name in a new scope. The function records an
// error if the name is not an identifier or is already declared there.
func (v *validator) namespace() func(name string, at tree.Place) {
	taken := map[string]bool{}
	return func(name string, at tree.Place) {
		if !isIdentifier(name) {
			v.fail(at, "%.80q is not an identifier; use letters, digits and underscores, and no digit first", name)
		}
		if taken[name] {
			v.fail(at, "the name %.80q is used twice in one scope; rename one", name)
		}
		taken[name] = true
	}
}

// declarations calls each for the messages, enums and extensions directly in a scope.
func declarations(s *tree.Scope, each func(name string, at tree.Place)) {
	for _, m := range s.Messages {
		each(m.Name, m.Place)
	}
	for _, e := range s.Enums {
		each(e.Name, e.Place)
	}
	for _, extend := range s.Extends {
		for _, f := range extend.Fields {
			each(f.Name, f.Place)
		}
	}
}

// topLevel checks the package name, the services, and that no top-level name is declared
// twice, in the file or in an imported file of the same package.
func (v *validator) topLevel(f *tree.File, imported []*tree.File) {
	for part := range strings.SplitSeq(f.Package, ".") {
		if f.Package != "" {
			v.namespace()(part, f.PackageAt)
		}
	}
	elsewhere := map[string]string{}
	for _, other := range imported {
		if other.Package == f.Package {
			declarations(&other.Scope, func(name string, _ tree.Place) { elsewhere[name] = other.Name })
		}
	}
	claim := v.namespace()
	declarations(&f.Scope, func(name string, at tree.Place) {
		claim(name, at)
		if path, duplicate := elsewhere[name]; duplicate {
			v.fail(at, "%.80q is also defined in %.120q; rename or remove one", name, path)
		}
	})
	for _, service := range f.Services {
		claim(service.Name, service.Place)
		claimMethod := v.namespace()
		for _, method := range service.Methods {
			claimMethod(method.Name, method.Place)
			if method.Input.Enum != nil || method.Output.Enum != nil {
				v.fail(method.Place, "the rpc %.80q must take and return messages, not enums", method.Name)
			}
		}
	}
}

// message checks that the names and the field numbers in a message are unique.
func (v *validator) message(m *tree.Message) {
	claim := v.namespace()
	declarations(&m.Scope, claim)
	numbers := map[int32]string{}
	for _, f := range m.Declared() {
		if f.Group {
			continue
		}
		claim(f.Name, f.Place)
		if f.Key != 0 {
			claim(entryName(f.Name), f.Place)
		}
		if other, taken := numbers[f.Number]; taken {
			v.fail(f.Place, "the fields %.80q and %.80q both have the number %d; give one another", other, f.Name, f.Number)
		}
		numbers[f.Number] = f.Name
	}
}

// use checks that a type is defined, in a file that is imported.
func (v *validator) use(_ string, t *tree.Type, user tree.Place) {
	switch _, file := t.Definition(); {
	case file == nil:
		v.fail(user, "the type %.120q is not defined; add a reference to the file that defines it", t.Name)
	case !v.visible[file]:
		v.fail(user, "the type %.120q comes from a file that is not imported; add import %.120q", t.Name, file.Name)
	}
}

// field checks a field's number, its placement and its packed and default options.
func (v *validator) field(_ string, f *tree.Field) {
	if f.Group {
		return
	}
	packed, _ := tree.Standard(f.Options, "packed")
	value, hasDefault := tree.Standard(f.Options, "default")
	switch {
	case f.Number < 1:
		v.fail(f.Place, "the field %.80q has the number %d, but numbers start at 1", f.Name, f.Number)
	case f.Key != 0 && (f.Oneof != nil || f.Extend != nil):
		v.fail(f.Place, "the map %.80q can only stand right in a message; wrap it in one", f.Name)
	case packed == "true" && (f.Label != tree.Repeated || !f.Type.Encoding().Packable()):
		v.fail(f.Place, "the field %.80q cannot be packed: only repeated numbers can", f.Name)
	case hasDefault && (f.IsRepeated() || !v.isValidDefault(f.Type, value)):
		v.fail(f.Place, "%.40q cannot be the default of %.80q, which is %.120s", value, f.Name, f.TypeLabel())
	}
}

// isValidDefault reports whether value is a valid default for a field of the type.
func (v *validator) isValidDefault(t tree.Type, value string) bool {
	var err error
	switch s := t.Scalar; {
	case t.Enum != nil:
		if v.enumValues[t.Enum] == nil {
			v.enumValues[t.Enum] = map[string]bool{}
			for _, known := range t.Enum.Values {
				v.enumValues[t.Enum][known.Name] = true
			}
		}
		return v.enumValues[t.Enum][value]
	case s == 0:
		return false
	case s == tree.Bool:
		return value == "true" || value == "false"
	case s == tree.Float || s == tree.Double:
		// A number that is too large for a float is still accepted.
		if _, err = strconv.ParseFloat(value, 64); errors.Is(err, strconv.ErrRange) {
			return true
		}
	case s.Signed():
		_, err = strconv.ParseInt(value, 0, s.Bits())
	case s.Bits() > 0:
		_, err = strconv.ParseUint(value, 0, s.Bits())
	}
	return err == nil
}

// enum checks that an enum has values, and that their names are unique.
func (v *validator) enum(e *tree.Enum) {
	if len(e.Values) == 0 {
		v.fail(e.Place, "the enum %.80q needs at least one value", e.Name)
	}
	claim := v.namespace()
	for _, value := range e.Values {
		claim(value.Name, value.Place)
	}
}

// extend checks that the extended message allows the number of each extension.
func (v *validator) extend(e *tree.Extend) {
	for _, f := range e.Fields {
		if e.Target.Message == nil || !v.allowsExtension(e.Target.Message, f.Number) {
			v.fail(f.Place, "%.120q declares no extensions range that holds the number %d", e.Target.Name, f.Number)
		}
	}
}

// allowsExtension reports whether one of the message's extensions ranges holds the number.
func (v *validator) allowsExtension(m *tree.Message, number int32) bool {
	if _, known := v.extensible[m]; !known {
		v.extensible[m] = tree.NewNumberSet(m.Extensions)
	}
	return v.extensible[m].Holds(number)
}
