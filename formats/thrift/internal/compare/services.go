package compare

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// services compares the calls and the replies of methods as it does records. A new method breaks
// nothing, since an old server is only ever called for what it offers.
func (w *walk) services() {
	included := map[string]*tree.Service{}
	for _, file := range w.files.New.Includes {
		for _, service := range file.Services {
			included[service.Name] = service
		}
	}
	for _, old := range w.files.Old.Services {
		services := Both[tree.Service]{Old: old, New: cmp.Or(w.files.New.Service(old.Name), included[old.Name])}
		switch {
		case services.New != nil:
			w.methods(services)
		case w.direction == compat.NewReadsOld:
			w.add(Change{Rule: MethodRemoved, Service: services, Path: old.Name}, "is not a service of the new schema.")
		default:
			w.add(Change{Rule: typeRemoved, Path: old.Name}, "is not a service of the new schema.")
		}
	}
}

// methods compares all that the old service offers, with what it inherits.
func (w *walk) methods(services Both[tree.Service]) {
	for owner := services.Old; owner != nil; owner = owner.Extends {
		for _, old := range owner.Methods {
			if !w.budget.Spend(stepsPerField) {
				return
			}
			if services.Old.Method(old.Name) == old { // It is not overridden.
				w.method(services, Both[tree.Method]{Old: old, New: services.New.Method(old.Name)})
			}
		}
	}
}

func (w *walk) method(services Both[tree.Service], methods Both[tree.Method]) {
	old, changed := methods.Old, methods.New
	change := Change{Service: services, Method: methods, Path: services.Old.Name + "." + old.Name, Position: services.New.Position}
	if changed == nil {
		change.Rule = MethodRemoved
		if w.direction == compat.OldReadsNew {
			change.Rule = typeRemoved
		}
		w.add(change, "is not in the new schema, so a server refuses the calls of old clients.")
		return
	}
	change.Position = cmp.Or(changed.Position, change.Position)
	wasVoid, isVoid := old.Result.Field(0) == nil, changed.Result.Field(0) == nil
	if old.Oneway != changed.Oneway || wasVoid != isVoid {
		change.Rule = ReplyChanged
		w.add(change, "was %s, and is now %s.", reply(old), reply(changed))
	}
	for _, types := range []Both[tree.Type]{{Old: old.Arguments, New: changed.Arguments}, {Old: old.Result, New: changed.Result}} {
		w.top(&Place{Types: types, Method: methods, position: change.Position})
	}
}

func reply(m *tree.Method) string {
	if m.Oneway {
		return "oneway " + m.Returns()
	}
	return m.Returns()
}
