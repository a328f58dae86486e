package link

import (
	"context"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// A name is tried in every scope around it, and every type keeps its full
// name, so long names multiply both time and memory.
const (
	maxPackageParts = 64
	maxNameBytes    = 4096
	maxAllNameBytes = 32 << 20
)

// symbol is one of a message, an enum and an extension.
type symbol struct {
	file      *tree.File
	message   *tree.Message
	enum      *tree.Enum
	extension *tree.Field
}

// The two spaces of names.
const (
	types = iota
	extensions
)

type table struct {
	files   map[string]*tree.File
	symbols [2]map[string]symbol
	// standalone is set for the table of the built-in files themselves.
	standalone bool
	nameBytes  int
	candidate  []byte
}

func newTable() *table {
	return &table{files: map[string]*tree.File{}, symbols: [2]map[string]symbol{{}, {}}}
}

// link links files with each other. Later definitions win over earlier ones.
func (t *table) link(ctx context.Context, files []*tree.File) error {
	for _, f := range files {
		if f.Referenced {
			t.files[f.Name] = f
		}
		if strings.Count(f.Package, ".") >= maxPackageParts || len(f.Package) > maxNameBytes {
			return blame(f.Name, f.PackageAt.Errorf("the package passes the limit of %d parts or %d bytes", maxPackageParts, maxNameBytes))
		}
		if err := t.define(f, nil, f.Package, &f.Scope); err != nil {
			return blame(f.Name, err)
		}
	}
	added := map[*tree.Message][]*tree.Field{}
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.resolve(f, added)
	}
	for target, fields := range added {
		target.Wire = lastOfEach(append(fields, target.Wire...), tree.ByNumber)
	}
	return nil
}

func (t *table) fullName(scope, name string, at tree.Place) (string, error) {
	length := len(scope) + len(name)
	if t.nameBytes += length; length >= maxNameBytes || t.nameBytes > maxAllNameBytes {
		return "", at.Errorf("the full names of types pass the limit of %d bytes each or %d in all", maxNameBytes, maxAllNameBytes)
	}
	return tree.Join(scope, name), nil
}

func (t *table) define(f *tree.File, parent *tree.Message, name string, s *tree.Scope) (err error) {
	s.ByName = lastOfEach(s.Messages, func(a, b *tree.Message) int { return strings.Compare(a.Name, b.Name) })
	for _, m := range s.Messages {
		if err := t.defineMessage(f, parent, name, m); err != nil {
			return err
		}
		t.symbols[types][m.FullName] = symbol{file: f, message: m}
	}
	for _, e := range s.Enums {
		if e.FullName, err = t.fullName(name, e.Name, e.Place); err != nil {
			return err
		}
		e.File, e.Parent = f, parent
		t.symbols[types][e.FullName] = symbol{file: f, enum: e}
	}
	for _, e := range s.Extends {
		e.Scope = name
		for _, field := range e.Fields {
			fullName, err := t.fullName(name, field.Name, field.Place)
			if err != nil {
				return err
			}
			field.Extend = e
			t.symbols[extensions][fullName] = symbol{file: f, extension: field}
		}
	}
	return nil
}

func (t *table) defineMessage(f *tree.File, parent *tree.Message, scope string, m *tree.Message) (err error) {
	if m.FullName, err = t.fullName(scope, m.Name, m.Place); err != nil {
		return err
	}
	m.File, m.Parent = f, parent
	index(m)
	for _, field := range m.Declared() {
		if field.Group {
			if err := t.defineMessage(f, m, m.FullName, field.Type.Message); err != nil {
				return err
			}
		}
	}
	return t.define(f, m, m.FullName, &m.Scope)
}

func index(m *tree.Message) {
	m.Plain = lastOfEach(m.Fields, tree.ByNumber)
	m.Wire = lastOfEach(m.Declared(), tree.ByNumber)
	m.OneofsByName = lastOfEach(m.Oneofs, func(a, b *tree.Oneof) int { return strings.Compare(a.Name, b.Name) })
	var members []*tree.Field
	for _, oneof := range m.Oneofs {
		oneof.Members = lastOfEach(oneof.Fields, tree.ByNumber)
		members = append(members, oneof.Fields...)
		for _, field := range slices.Concat(oneof.Fields, oneof.Groups) {
			field.Oneof = oneof
		}
	}
	m.Members = lastOfEach(members, tree.ByNumber)
	if value, _ := tree.Standard(m.Options, "map_entry"); value == "true" {
		m.MapEntry = true
		for _, field := range m.Fields {
			switch field.Name {
			case "key":
				m.Key = field
			case "value":
				m.Value = field
			}
		}
	}
}

// lastOfEach sorts items, and keeps the last of those that are equal. It
// returns the same slice if that is in order already.
func lastOfEach[T any](items []*T, order func(a, b *T) int) []*T {
	for i := 1; i < len(items); i++ {
		if order(items[i-1], items[i]) >= 0 {
			sorted := slices.Clone(items)
			slices.Reverse(sorted)
			slices.SortStableFunc(sorted, order)
			return slices.CompactFunc(sorted, func(a, b *T) bool { return order(a, b) == 0 })
		}
	}
	return items
}

// resolve links the names that a file uses, and notes the extensions that it adds.
func (t *table) resolve(f *tree.File, added map[*tree.Message][]*tree.Field) {
	for i := range f.Imports {
		path := f.Imports[i].Path
		if f.Imports[i].File = t.files[path]; f.Imports[i].File == nil && !t.standalone {
			f.Imports[i].File = builtinFile(path)
		}
	}
	tree.Visitor{
		Type: func(scope string, use *tree.Type, _ tree.Place) {
			found := t.lookup(types, scope, use.Name)
			use.Message, use.Enum = found.message, found.enum
		},
		Options: func(scope string, options *[]tree.Option) {
			for i := range *options {
				option := &(*options)[i]
				t.resolveName(scope, &option.Name)
				for j := range option.Path {
					t.resolveName(scope, &option.Path[j])
				}
				t.resolveKeys(scope, option.Value.Items)
			}
		},
		Extend: func(e *tree.Extend) {
			if target := e.Target.Message; target != nil && !target.File.Builtin {
				added[target] = append(added[target], e.Fields...)
			}
		},
	}.File(f)
}

func (t *table) resolveName(scope string, name *tree.Name) {
	if name.Custom {
		name.Extension = t.lookup(extensions, scope, name.Text).extension
	}
}

func (t *table) resolveKeys(scope string, items []tree.Value) {
	for i := range items {
		t.resolveName(scope, &items[i].Key)
		t.resolveKeys(scope, items[i].Items)
	}
}

// lookup tries the whole name in each scope, from the innermost to the root.
func (t *table) lookup(space int, scope, name string) symbol {
	if len(name) > maxNameBytes+1 {
		return symbol{}
	}
	if absolute, ok := strings.CutPrefix(name, "."); ok {
		scope, name = "", absolute
	}
	t.candidate = append(t.candidate[:0], scope...)
	for {
		t.candidate = t.candidate[:len(scope)]
		if scope != "" {
			t.candidate = append(t.candidate, '.')
		}
		t.candidate = append(t.candidate, name...)
		if found := t.get(space, t.candidate); found.file != nil || scope == "" {
			return found
		}
		scope = scope[:max(0, strings.LastIndexByte(scope, '.'))]
	}
}

func (t *table) get(space int, fullName []byte) symbol {
	if found, ok := t.symbols[space][string(fullName)]; ok || t.standalone || !mayBeBuiltin(fullName) {
		return found
	}
	found := builtins().symbols[space][string(fullName)]
	if found.file != nil && t.files[found.file.Name] != nil {
		return symbol{} // A reference of that name replaces the built-in file.
	}
	return found
}
