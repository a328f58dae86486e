package tree

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
)

// pendingValue is a default or a constant that is yet to be written as JSON.
type pendingValue struct {
	syntax *idl.Value
	of     *Type
	json   *string
}

// constantKey keeps the name of a constant apart from those of types and services.
func constantKey(name string) string { return "const " + name }

// Constant finds a constant that the file itself defines, or returns nil.
func (f *File) Constant(name string) *Decl { return f.definitions[constantKey(name)] }

func (s *scope) evaluateValues() error {
	for _, pending := range s.values {
		e := evaluator{home: s, start: pending.syntax}
		if err := e.value(s, pending.syntax, pending.of, 0); err != nil {
			return err
		}
		s.expanded += len(e.out)
		*pending.json = string(e.out)
	}
	return nil
}

// evaluator writes one value in the JSON of a record.
type evaluator struct {
	// start is the value in the home file at which any error is reported, since the
	// fault may be in a constant of another file.
	home  *scope
	start *idl.Value
	out   []byte
}

// value appends a value that is written in the file of a scope.
func (e *evaluator) value(in *scope, v *idl.Value, t *Type, depth int) error {
	switch {
	case depth > 2*idl.MaxDepth:
		return e.start.Errorf("this value refers to itself, or leads through too many constants")
	case e.home.expanded+len(e.out) > maxExpanded:
		return tooExpanded(e.start.Node)
	}
	for owner, local := range in.owners(v.Name) {
		if d := owner.named[constantKey(local)]; d != nil {
			e.home.expanded += len(v.Name) // A chain of constants writes nothing, but takes time.
			return e.value(owner, d.Constant.Value, t, depth+1)
		}
	}
	// The compiler takes either kind of empty brackets for any empty container.
	isEmpty := (v.IsList || v.IsMap) && len(v.List)+len(v.Entries) == 0
	switch {
	case (t.Kind == List || t.Kind == Set) && (v.IsList || isEmpty):
		return e.list(in, v, t, depth+1)
	case t.Kind == Map && (v.IsMap || isEmpty):
		return e.entries(in, v, t, depth+1)
	case t.Kind == Struct && v.IsMap:
		return e.fields(in, v, t, depth+1)
	}
	text, ok := in.scalar(v, t)
	if !ok {
		return e.start.Errorf("%.80s is no value of the type %s", v.Tokens[0].Value, t.Label)
	}
	e.out = append(e.out, text...)
	return nil
}

func (e *evaluator) list(in *scope, v *idl.Value, t *Type, depth int) error {
	e.out = append(e.out, '[')
	for _, element := range v.List {
		if err := e.value(in, element, t.Element, depth); err != nil {
			return err
		}
		e.out = append(e.out, ',')
	}
	e.out = jsontree.Close(e.out, ']')
	return nil
}

func (e *evaluator) entries(in *scope, v *idl.Value, t *Type, depth int) error {
	layout := t.MapLayout()
	e.out = append(e.out, layout.Open)
	for _, entry := range v.Entries {
		e.out = append(e.out, layout.BeforeKey...)
		if err := e.value(in, entry.Key, t.Key, depth); err != nil {
			return err
		}
		e.out = append(e.out, layout.AfterKey...)
		if err := e.value(in, entry.Value, t.Element, depth); err != nil {
			return err
		}
		e.out = append(e.out, layout.AfterValue+","...)
	}
	e.out = jsontree.Close(e.out, layout.Close)
	return nil
}

func (e *evaluator) fields(in *scope, v *idl.Value, t *Type, depth int) error {
	e.out = append(e.out, '{')
	for _, entry := range v.Entries {
		var f *Field
		if entry.Key.String != nil {
			f = t.FieldNamed(entry.Key.String.Text())
		}
		if f == nil {
			return e.start.Errorf("%s has no field named %.80s", t.Label, entry.Key.Tokens[0].Value)
		}
		e.out = jsontree.AppendKey(e.out, f.Name)
		if err := e.value(in, entry.Value, f.Type, depth); err != nil {
			return err
		}
		e.out = append(e.out, ',')
	}
	e.out = jsontree.Close(e.out, '}')
	return nil
}

// scalar gives the JSON of a value that is no container, and reports whether it suits the type.
func (s *scope) scalar(v *idl.Value, t *Type) (string, bool) {
	if v.String != nil {
		return stringJSON(v.String.Text(), t)
	}
	if t.Kind == Double && v.Float != "" {
		f, err := strconv.ParseFloat(v.Float, 64)
		return string(jsontree.AppendFloat(nil, f, 64)), err == nil
	}
	if t.Kind == Enum && v.Name != "" {
		name := v.Name[strings.LastIndexByte(v.Name, '.')+1:]
		if name == v.Name {
			s.noteOutdated(v.Node, "an enum value without the name of its enum")
		}
		return jsontree.Quote(name), t.ValueNamed(name) != nil
	}
	n, ok := s.integer(v)
	switch {
	case !ok:
		return "", false
	case t.Kind == Bool:
		return strconv.FormatBool(n != 0), true
	case t.Kind == Double:
		return string(jsontree.AppendFloat(nil, float64(n), 64)), true
	case t.Kind == Enum:
		if value := t.Value(int32(n)); value != nil && int64(value.Number) == n {
			return jsontree.Quote(value.Name), true
		}
		return "", false
	default:
		// The compiler does not hold a number against the size of its type either.
		return strconv.FormatInt(n, 10), t.Kind.Bits() > 0
	}
}

func stringJSON(text string, t *Type) (string, bool) {
	switch t.Kind {
	case Binary:
		return jsontree.Quote(base64.StdEncoding.EncodeToString([]byte(text))), true
	case UUID:
		id := strings.ToLower(strings.Trim(text, "{}"))
		bytes, err := hex.DecodeString(strings.ReplaceAll(id, "-", ""))
		return jsontree.Quote(id), err == nil && len(bytes) == 16
	default:
		return jsontree.Quote(text), t.Kind == String
	}
}

// integer reads a whole number, true, false or the name of an enum's value.
func (s *scope) integer(v *idl.Value) (int64, bool) {
	switch {
	case v.Integer != nil:
		return v.Integer.Int(64)
	case v.Name == "true":
		return 1, true
	case v.Name == "false":
		return 0, true
	case !strings.Contains(v.Name, "."):
		return 0, false
	}
	dot := strings.LastIndexByte(v.Name, '.')
	for owner, local := range s.owners(v.Name[:dot]) {
		if enum := owner.file.types[local]; enum != nil && enum.ValueNamed(v.Name[dot+1:]) != nil {
			return int64(enum.ValueNamed(v.Name[dot+1:]).Number), true
		}
	}
	return 0, false
}

// MapLayout is the punctuation of a map in JSON.
type MapLayout struct {
	Open, Close                     byte
	BeforeKey, AfterKey, AfterValue string
}

// HasStringKeys reports whether a map is a JSON object. Any other is an array of pairs.
func (t *Type) HasStringKeys() bool { return t.Key.Kind == String }

// MapLayout says how the values of a map type are written in JSON.
func (t *Type) MapLayout() MapLayout {
	if t.HasStringKeys() {
		return MapLayout{Open: '{', AfterKey: ":", Close: '}'}
	}
	return MapLayout{Open: '[', BeforeKey: "[", AfterKey: ",", AfterValue: "]", Close: ']'}
}
