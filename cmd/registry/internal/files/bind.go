package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// A registry keeps one table of names for a schema and all that it imports, in which the first
// text under a name wins. Among files, a relative name means something else in each directory.
// The code here makes the two agree, or says why they cannot.

// maxPromotions is how often one name is put first before two names are taken to block each other.
const maxPromotions = 3

// misbinding is a name that a registry would not resolve to the file that is meant.
type misbinding struct {
	// name is the one that the schema needs a reference for.
	name  string
	meant *File
	// reached is nil if the registry would find nothing.
	reached *File
}

// bind adds and reorders a file's references until a registry would resolve each name, in
// the file and in its imports, as the linker did. If that fails, it adds a fault.
func (f *File) bind() {
	if len(f.References) == 0 {
		return
	}
	binder, ok := f.Format.(compat.Binder)
	if !ok {
		f.checkNamesAgree()
		return
	}
	promotions := map[string]int{}
	for wrong := f.misbindings(binder); len(wrong) > 0; wrong = f.misbindings(binder) {
		promoted := map[string]bool{}
		for _, m := range wrong {
			if promoted[m.name] {
				continue
			}
			promoted[m.name] = true
			promotions[m.name]++
			if promotions[m.name] > maxPromotions {
				f.faults = append(f.faults, f.nameClash(m.name, m.reached, m.meant))
				return
			}
			f.promote(m)
		}
	}
}

// promote puts the reference that a name needs first, where no import's reference can hide it.
// A name that the file already gives to another target stays as it is.
func (f *File) promote(m misbinding) {
	promoted := Reference{Name: m.name, File: m.meant}
	if i := slices.IndexFunc(f.References, func(r Reference) bool { return r.Name == m.name }); i >= 0 {
		promoted = f.References[i]
		f.References = slices.Delete(f.References, i, i+1)
	}
	f.References = slices.Insert(f.References, 0, promoted)
}

// misbindings follows the names from a file both as the format does and as the linker did,
// and lists where the two part.
func (f *File) misbindings(binder compat.Binder) []misbinding {
	bindings, err := binder.Bindings(f.Source())
	if err != nil {
		return nil // Parsing the file reports this.
	}
	byImport := map[string][]compat.Binding{}
	for _, b := range bindings {
		byImport[b.From] = append(byImport[b.From], b)
	}
	table := f.table()

	var wrong []misbinding
	// A step is a file under the name by which the format has reached it.
	steps := []Reference{{File: f}}
	taken := map[Reference]bool{}
	for i := 0; i < len(steps); i++ {
		from := steps[i]
		for _, b := range byImport[from.Name] {
			at := slices.IndexFunc(from.File.References, func(r Reference) bool { return r.Name == b.Name })
			if at < 0 { // The name is the text's own, or the author gives its reference.
				continue
			}
			next := Reference{Name: b.To, File: from.File.References[at].File}
			reached := table[b.To]
			switch {
			case reached == nil || reached.Text != next.File.Text:
				wrong = append(wrong, misbinding{name: b.Wanted, meant: next.File, reached: reached})
			case !taken[next]:
				taken[next] = true
				steps = append(steps, next)
			}
		}
	}
	return wrong
}

// checkNamesAgree adds a fault if a name stands for two texts among a file and its imports.
func (f *File) checkNamesAgree() {
	table := f.table()
	for _, importer := range append(f.Imports(), f) {
		for _, r := range importer.References {
			if reached := table[r.Name]; reached != nil && reached.Text != r.File.Text {
				f.faults = append(f.faults, f.nameClash(r.Name, reached, r.File))
				return
			}
		}
	}
}

// table is the file behind each name, as a registry would have it.
func (f *File) table() map[string]*File {
	table := map[string]*File{}
	for _, r := range f.Closure() {
		table[r.Name] = r.File
	}
	return table
}

func (f *File) nameClash(name string, reached, meant *File) error {
	message := fmt.Sprintf("a registry would not find %s under the name %.200q; refer to it by an absolute $id", meant.Path, name)
	if reached != nil {
		message = fmt.Sprintf("here and in the imports, %.200q stands for both %s and %s, but a registry keeps one text "+
			"for each name; rename one file, or refer to it by a longer path", name, reached.Path, meant.Path)
	}
	return &Error{Path: f.Path, Message: message}
}

// localize rewrites the $refs by which a file refers to itself, since no version can be its
// own reference. It changes Text and not Written, and every position stays the same.
func (f *File) localize(ownNames []string) {
	binder, ok := f.Format.(compat.Binder)
	if !ok || len(ownNames) == 0 {
		return
	}
	var text strings.Builder
	copied := 0
	for _, edit := range binder.Localize(f.Text, ownNames) {
		text.WriteString(f.Text[copied:edit.Offset] + edit.New)
		copied = edit.Offset + len(edit.Old)
		f.localized = append(f.localized, edit)
	}
	f.Text = text.String() + f.Text[copied:]
}

// asWritten undoes [File.localize] in an edited copy of Text, such as a fix.
func (f *File) asWritten(text string) string {
	// Two replacements may differ only in the blanks at their end, so the longer one goes first.
	edits := slices.SortedFunc(slices.Values(f.localized), func(a, b compat.Replacement) int { return len(b.New) - len(a.New) })
	var pairs []string
	for _, edit := range edits {
		pairs = append(pairs, edit.New, edit.Old)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
