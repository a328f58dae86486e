package document

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Resolve finds the schema that a $ref points at. from is the object that holds the
// $ref, after [Site.Enter].
func (s *Set) Resolve(from Site, ref jsontree.Value) (Site, error) {
	switch problem := URIProblem(ref.Str()); {
	case ref.Kind() != jsontree.String:
		return Site{}, from.Errorf(ref, "$ref must be a string, but is %s", ref.Kind())
	case ref.Str() == "":
		return Site{}, from.Errorf(ref, `$ref is empty; write "#" for the root`)
	case problem != "":
		return Site{}, from.Errorf(ref, "$ref must be a URI reference, but %s", problem)
	}
	target, err := s.Find(from, ref.Str())
	switch kind := target.Kind(); {
	case err != nil:
		return Site{}, err
	case target.Document == nil:
		return Site{}, from.Errorf(ref, "$ref names %.200q, which is not among the schema's references; "+
			"register it and refer to it by that name, as nothing is ever fetched", withoutFragment(ref.Str()))
	case kind == jsontree.Absent:
		return Site{}, from.Errorf(ref, "$ref %.200q points at nothing", ref.Str())
	case kind != jsontree.Object && kind != jsontree.Bool:
		return Site{}, from.Errorf(ref, "$ref %.200q points at %s and not at a schema", ref.Str(), kind)
	}
	return target, nil
}

// Find is [Set.Resolve] without its checks. The result has no Document if the
// address is unknown, and no Value if the fragment is.
func (s *Set) Find(from Site, ref string) (Site, error) {
	find := s.findClassic
	if from.Draft().Modern() {
		find = s.findModern
	}
	target, err := find(from, ref)
	if target.Document == nil && DraftOf(withoutFragment(ref)) != 0 {
		return anything(), nil
	}
	return target, err
}

// anything returns the schema {}, which stands in for a standard meta-schema.
func anything() Site {
	root, _ := ParseJSON("{}")
	return (&Document{Root: root, text: "{}", draft: Draft7}).site()
}

// findClassic looks for a matching id in the same document, and then for a reference
// and a JSON pointer into it.
func (s *Set) findClassic(from Site, ref string) (Site, error) {
	document := from.Document
	absolute := resolve(from.base, ref)
	if target, ok := document.classicIDs()[strings.TrimSuffix(absolute, "#")]; ok {
		return target, nil
	}
	address, fragment, _ := strings.Cut(absolute, "#")
	if !strings.HasPrefix(ref, "#") {
		if document = s.imports[address]; document == nil {
			return Site{}, nil
		}
		if err := document.open(from.Draft()); err != nil {
			return Site{}, err
		}
	}
	if !strings.HasPrefix(fragment, "/") { // An unknown #name silently means the root.
		return document.site(), nil
	}
	return s.follow(document.site(), fragment), nil
}

// findModern looks for a reference or an embedded $id, and then for a JSON pointer or
// an anchor in it.
func (s *Set) findModern(from Site, ref string) (Site, error) {
	written, fragment, _ := strings.Cut(ref, "#")
	address := withoutFragment(resolve(from.base, written))
	resource, embedded := from.Document.ids[address]
	// A reference is looked up as written, then without "./", then by its resolved
	// address.
	imported := s.imports[written]
	if imported == nil {
		imported = s.imports[strings.TrimPrefix(written, "./")]
	}
	if imported == nil && !embedded {
		imported = s.imports[address]
	}
	if imported != nil && written != "" {
		if err := imported.open(from.Draft()); err != nil {
			return Site{}, err
		}
		resource = imported.site()
	}
	switch {
	case resource.Document == nil || fragment == "":
		return resource, nil
	case fragment[0] == '/':
		return s.follow(resource, fragment), nil
	}
	anchor := resource.Document.ids[resolve(resource.Enter().base, "#"+fragment)]
	// For an unknown anchor, this tells the caller that the address itself was found.
	anchor.Document = resource.Document
	return anchor, nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Segments decodes a JSON pointer as Confluent does, which makes a + a space.
func Segments(pointer string) []string {
	segments := strings.Split(pointer, "/")[1:]
	for i, segment := range segments {
		if strings.ContainsAny(segment, "%+~") {
			segment, _ = url.QueryUnescape(segment)
			segments[i] = pointerEscapes.Replace(segment)
		}
	}
	return segments
}

// follow walks down a JSON pointer. At the root, a name that $defs lacks is looked up
// in "definitions", because Confluent merges the two.
func (s *Set) follow(site Site, pointer string) Site {
	segments := Segments(pointer)
	intoRootDefs := site.Value == site.Document.Root && len(segments) > 1 && segments[0] == "$defs"
	if intoRootDefs && !site.Get("$defs").Get(segments[1]).Exists() {
		segments[0] = "definitions"
	}
	for _, segment := range segments {
		if site.Kind() == jsontree.Array {
			site = site.At(s.element(site.Value, segment))
		} else {
			site = site.Enter().At(site.Get(segment))
		}
	}
	return site
}

// element returns the element that a pointer segment names. It caches the array's
// elements, so that many pointers into one long array stay cheap.
func (s *Set) element(array jsontree.Value, index string) jsontree.Value {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= array.Len() {
		return jsontree.Value{}
	}
	if s.elements == nil {
		s.elements = map[jsontree.Value][]jsontree.Value{}
	}
	if s.elements[array] == nil {
		s.elements[array] = Elements(array)
	}
	return s.elements[array][i]
}

// Elements lists the elements of an array.
func Elements(array jsontree.Value) []jsontree.Value {
	elements := make([]jsontree.Value, 0, array.Len())
	for _, element := range array.Elements() {
		elements = append(elements, element)
	}
	return elements
}
