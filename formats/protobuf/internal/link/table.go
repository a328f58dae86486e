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

// Types and extensions have separate namespaces. These constants index table.symbols.
const (
	types = iota
	extensions
)

// table is the symbol table of a set of files that are linked together.
type table struct {
	// files holds the referenced files by import path.
	files   map[string]*tree.File
	symbols [2]map[string]symbol
	// standalone is set for the table of the built-in files themselves.
	standalone bool
	// nameBytes is the total length of the full names defined so far.
	nameBytes int
	// candidate is the buffer in which lookup builds full names without allocating.
	candidate []byte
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
			err := f.PackageAt.Errorf("the package passes the limit of %d parts or %d bytes", maxPackageParts, maxNameBytes)
			return inReference(f.Name, err)
		}
		if err := t.define(f, nil, f.Package, &f.Scope); err != nil {
			return inReference(f.Name, err)
		}
	}
	// Names are resolved only after all files are defined, since files can refer to each other.
	added := map[*tree.Message][]*tree.Field{}
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.resolve(f, added)
	}
	// Extensions become fields of the messages that they extend. If a number is used twice, the
	// message's own field wins.
	for target, fields := range added {
		target.Wire = lastOfEach(append(fields, target.Wire...), tree.ByNumber)
	}
	return nil
}

// fullName joins a scope and a name, and counts the result against the limits on names.
func (t *table) fullName(scope, name string, at tree.Place) (string, error) {
	length := len(scope) + len(name)
	t.nameBytes += length
	if length >= maxNameBytes || t.nameBytes > maxAllNameBytes {
		return "",
			at.Errorf("the full names of types pass the limit of %d bytes each or %d in all", maxNameBytes, maxAllNameBytes)
	}
	return tree.Join(scope, name), nil
}

// define enters the declarations of a scope into the table, at any depth. name is the scope's
// full name, and parent is nil for the file's own scope.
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

// defineMessage links a message to its file and parent, and defines all that it declares.
func (t *table) defineMessage(f *tree.File, parent *tree.Message, scope string, m *tree.Message) (err error) {
	if m.FullName, err = t.fullName(scope, m.Name, m.Place); err != nil {
		return err
	}
	m.File, m.Parent = f, parent
	indexFields(m)
	for _, field := range m.Declared() {
		if field.Group {
			if err := t.defineMessage(f, m, m.FullName, field.Type.Message); err != nil {
				return err
			}
		}
	}
	return t.define(f, m, m.FullName, &m.Scope)
}

// indexFields fills in a message's sorted lists of fields and oneofs, and a map entry's key
// and value.
func indexFields(m *tree.Message) {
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
			// Reversing before a stable sort puts the last of equal items first, where CompactFunc keeps
			// it.
			sorted := slices.Clone(items)
			slices.Reverse(sorted)
			slices.SortStableFunc(sorted, order)
			return slices.CompactFunc(sorted, func(a, b *T) bool { return order(a, b) == 0 })
		}
	}
	return items
}

// resolve links the imports, types and option names that a file uses. It collects the file's
// extensions in added, by the message that they extend.
func (t *table) resolve(f *tree.File, added map[*tree.Message][]*tree.Field) {
	for i := range f.Imports {
		path := f.Imports[i].Path
		f.Imports[i].File = t.files[path]
		if f.Imports[i].File == nil && !t.standalone {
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
			// Built-in files are shared by all schemas, so they must not be changed.
			if target := e.Target.Message; target != nil && !target.File.Builtin {
				added[target] = append(added[target], e.Fields...)
			}
		},
	}.File(f)
}

// resolveName links the name of a custom option to the extension that declares it.
func (t *table) resolveName(scope string, name *tree.Name) {
	if name.Custom {
		name.Extension = t.lookup(extensions, scope, name.Text).extension
	}
}

// resolveKeys links the keys of a message literal, at any depth.
func (t *table) resolveKeys(scope string, items []tree.Value) {
	for i := range items {
		t.resolveName(scope, &items[i].Key)
		t.resolveKeys(scope, items[i].Items)
	}
}

// lookup tries the whole name in each scope, from the innermost to the root.
func (t *table) lookup(namespace int, scope, name string) symbol {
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
		if found := t.get(namespace, t.candidate); found.file != nil || scope == "" {
			return found
		}
		scope = scope[:max(0, strings.LastIndexByte(scope, '.'))]
	}
}

// get finds a full name in the table, or else among the built-in files.
func (t *table) get(namespace int, fullName []byte) symbol {
	if found, ok := t.symbols[namespace][string(fullName)]; ok || t.standalone || !mayBeBuiltin(fullName) {
		return found
	}
	found := builtins().symbols[namespace][string(fullName)]
	if found.file != nil && t.files[found.file.Name] != nil {
		return symbol{} // A reference of that name replaces the built-in file.
	}
	return found
}
