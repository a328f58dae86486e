package tree

import (
	"iter"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"
)

// maxLabelBytes bounds a type once its typedefs are written out. Each typedef can double a
// type, so this is also what bounds every walk over containers.
const maxLabelBytes = 1000

// baseType returns nil if a name is not that of a base type.
func baseType(name string) *Type {
	switch name {
	case "bool":
		return &Type{Kind: Bool, Label: name}
	case "i8", "byte":
		return &Type{Kind: I8, Label: "i8"}
	case "i16":
		return &Type{Kind: I16, Label: name}
	case "i32":
		return &Type{Kind: I32, Label: name}
	case "i64":
		return &Type{Kind: I64, Label: name}
	case "double":
		return &Type{Kind: Double, Label: name}
	case "string":
		return &Type{Kind: String, Label: name}
	case "binary":
		return &Type{Kind: Binary, Label: name}
	case "uuid":
		return &Type{Kind: UUID, Label: name}
	default:
		return nil
	}
}

// containerKind returns 0 if a name is not that of a container.
func containerKind(name string) (kind Kind, arguments int) {
	switch name {
	case "list":
		return List, 1
	case "set":
		return Set, 1
	case "map":
		return Map, 2
	default:
		return 0, 0
	}
}

// isReserved leaves out uuid, which files defined for themselves before it was built in.
func isReserved(name string) bool {
	kind, _ := containerKind(name)
	return name != "uuid" && (kind != 0 || name == "void" || baseType(name) != nil)
}

// owners yields each file in which a name may be defined, with what it is called there.
func (s *scope) owners(name string) iter.Seq2[*scope, string] {
	return func(yield func(*scope, string) bool) {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			yield(s, name)
			return
		}
		for _, included := range s.included[name[:dot+1]] {
			if !yield(included, name[dot+1:]) {
				return
			}
		}
	}
}

// resolve finds the type that some syntax stands for. depth counts the typedefs that led to it.
func (s *scope) resolve(syntax *idl.Type, depth int) (*Type, error) {
	kind, arguments := containerKind(syntax.Name)
	switch {
	case len(syntax.Arguments) != arguments && kind == 0:
		return nil, syntax.Errorf("%s takes no types in angle brackets; only list, set and map do", syntax.Name)
	case len(syntax.Arguments) != arguments:
		return nil, syntax.Errorf("write a container like list<i32>, set<i32> or map<string, i32>")
	case kind != 0:
		return s.container(kind, syntax, depth)
	case depth > idl.MaxDepth:
		return nil, syntax.Errorf("the typedef %s refers to itself, or leads through more than %d others", syntax.Name, idl.MaxDepth)
	}
	for owner, local := range s.owners(syntax.Name) {
		if t, err := owner.ownType(local, depth); t != nil || err != nil {
			return t, err
		}
	}
	if t := baseType(syntax.Name); t != nil {
		return t, nil
	}
	if syntax.Name == "slist" {
		s.noteOutdated(syntax.Node, "slist")
		return baseType("string"), nil
	}
	return nil, syntax.Errorf("the type %s is not defined; %s", syntax.Name, s.hint(syntax.Name))
}

// hint suggests how to write a name that is not defined.
func (s *scope) hint(name string) string {
	for _, included := range s.file.Includes {
		if included.Type(name) != nil {
			return "write " + included.Prefix + name
		}
	}
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && len(s.included[name[:dot+1]]) == 0 {
		return "include " + name[:dot] + ".thrift"
	}
	return "define it, or correct the name"
}

// ownType finds a type that this file defines, and resolves a typedef on its first use. It
// returns nil if the file has none of that name.
func (s *scope) ownType(name string, depth int) (*Type, error) {
	definition := s.named[name]
	if s.file.types[name] != nil || definition == nil || definition.Typedef == nil {
		return s.file.types[name], nil
	}
	t, err := s.resolve(definition.Typedef.Type, depth+1)
	s.file.types[name] = t
	return t, err
}

func (s *scope) container(kind Kind, syntax *idl.Type, depth int) (*Type, error) {
	var arguments []*Type
	var labels []string
	for _, argument := range syntax.Arguments {
		t, err := s.resolve(argument, depth)
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, t)
		labels = append(labels, t.Label)
	}
	t := &Type{Kind: kind, Label: syntax.Name + "<" + strings.Join(labels, ", ") + ">", Element: arguments[len(arguments)-1]}
	if kind == Map {
		t.Key = arguments[0]
	}
	s.expanded += len(t.Label)
	switch {
	case len(t.Label) > maxLabelBytes:
		return nil, syntax.Errorf("without its typedefs, this type is longer than %d characters; make a struct of a part of it", maxLabelBytes)
	case s.expanded > maxExpanded:
		return nil, tooExpanded(syntax.Node)
	}
	return t, nil
}
