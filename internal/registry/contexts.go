package registry

import (
	"iter"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Contexts lists the contexts that start with a prefix and that the caller may
// see. The default context comes first, and the others are sorted.
func (v *View) Contexts(prefix string) iter.Seq[string] {
	selected := func(name string) bool { return strings.HasPrefix(name, prefix) && v.Sees(name) }
	return func(yield func(string) bool) {
		if selected(storage.DefaultContext) && !yield(storage.DefaultContext) {
			return
		}
		for context := range v.Records.Contexts() {
			if !context.Listed || context.Name == storage.DefaultContext {
				continue
			}
			if selected(context.Name) && !yield(context.Name) {
				return
			}
		}
	}
}

// DeleteContext takes an empty context off the list. Its settings survive, and
// so does its counter, so that no id is handed out twice.
func (tx *Tx) DeleteContext(name string) error {
	scope := storage.NewSubject(name, "")
	if name == storage.DefaultContext {
		return errcode.MethodNotAllowed.Errorf("The default context cannot be deleted.")
	}
	if err := tx.Require(Delete, scope); err != nil {
		return err
	}
	for subject := range tx.Records.Subjects(name, "") {
		return errcode.ContextNotEmpty.Errorf(
			"The context %.300q still holds %s. Delete its subjects permanently first.", name, Describe(subject))
	}
	if context := tx.Records.Context(name); context.Listed {
		context.Listed = false
		tx.Records.PutContext(context)
	}
	return nil
}
