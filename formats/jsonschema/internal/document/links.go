package document

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// eachAddress visits the $refs of a document that are more than a fragment. The site
// that holds the $ref has been entered.
func (d *Document) eachAddress(visit func(holder Site, ref jsontree.Value, address string)) {
	Walk(d.site(), func(site Site) {
		ref := site.Get("$ref")
		if address := withoutFragment(ref.Str()); address != "" {
			visit(site.Enter(), ref, address)
		}
	})
}

// Uses lists the addresses of the $refs that lead out of the schema's own text. The set
// should have no references.
func (s *Set) Uses() []compat.Use {
	var uses []compat.Use
	seen := map[compat.Use]bool{}
	lines := jsontree.NewLocator(strings.TrimPrefix(s.Root.Document.text, BOM))
	s.Root.Document.eachAddress(func(holder Site, ref jsontree.Value, address string) {
		use := compat.Use{Name: address, Address: address}
		if holder.base != modernBase {
			use.Address = strings.TrimPrefix(resolve(holder.base, address), modernBase)
		}
		if seen[use] {
			return
		}
		if target, _ := s.Find(holder, ref.Str()); target.Document == nil {
			seen[use] = true
			use.Position = lines.Position(ref.Start())
			uses = append(uses, use)
		}
	})
	return uses
}

// Bindings says which reference each address in the schema reaches, and likewise for the
// addresses in those references.
func (s *Set) Bindings() []compat.Binding {
	var bindings []compat.Binding
	queue := []*Document{s.Root.Document}
	queued := map[*Document]bool{s.Root.Document: true}
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		from.eachAddress(func(holder Site, ref jsontree.Value, address string) {
			// An error here is one of the reference's text, which a parse reports.
			target, err := s.Find(holder, ref.Str())
			if err != nil {
				return
			}
			binding := compat.Binding{From: from.Name, Name: address, Wanted: s.nameFor(holder, address)}
			if target.Document != nil {
				binding.To = target.Document.Name
				if !queued[target.Document] {
					queued[target.Document] = true
					queue = append(queue, target.Document)
				}
			}
			bindings = append(bindings, binding)
		})
	}
	return bindings
}

// nameFor returns the name that a reference needs for an address at a site to reach it.
func (s *Set) nameFor(holder Site, address string) string {
	rootID := s.Root.Enter().base
	if holder.Draft().Modern() || holder.Document.Main && holder.base == rootID {
		return address
	}
	// The classic loader applies the root's id to each name, and must not apply it twice.
	resolved := resolve(holder.base, address)
	if resolve(rootID, resolved) == resolved {
		return resolved
	}
	rootDir := rootID[:strings.LastIndexByte(rootID, '/')+1]
	if below, ok := strings.CutPrefix(resolved, rootDir); ok {
		return below
	}
	return strings.Repeat("../", strings.Count(rootDir, "/")) + resolved
}

// Localize lists the edits that cut some addresses off the schema's $refs, and leave the
// fragments. Blanks after the string make up for what is cut, so that columns stay as they were.
func (s *Set) Localize(addresses []string) []compat.Replacement {
	main := s.Root.Document
	start := len(main.text) - len(strings.TrimPrefix(main.text, BOM))
	var edits []compat.Replacement
	main.eachAddress(func(holder Site, ref jsontree.Value, address string) {
		// Inside a schema with its own $id, a fragment would start at that schema.
		embedded := main.draft.Modern() && holder.base != s.Root.Enter().base
		if embedded || !slices.Contains(addresses, address) {
			return
		}
		local := `"#"`
		if _, fragment, ok := strings.Cut(ref.Raw(), "#"); ok {
			local = `"#` + fragment
		} else if strings.Contains(ref.Str(), "#") {
			return // The # is written as an escape.
		}
		blanks := strings.Repeat(" ", utf8.RuneCountInString(ref.Raw())-utf8.RuneCountInString(local))
		edits = append(edits, compat.Replacement{Offset: start + ref.Start(), Old: ref.Raw(), New: local + blanks})
	})
	slices.SortFunc(edits, func(a, b compat.Replacement) int { return a.Offset - b.Offset })
	return edits
}
