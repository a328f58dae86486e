package warning

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// wholeFile is the path of a warning that is about no declaration.
const wholeFile = "(file)"

// checkSyntax warns about a file that goes back from proto3 to proto2.
func (w *walker) checkSyntax() {
	old, changed := diff.OldNew(w.sides, w.sides.Writer, w.sides.Reader)
	if old.Proto3() && !changed.Proto3() {
		at := spot{path: wholeFile, position: changed.SyntaxAt.Position()}
		w.add(syntaxDowngraded, at, "The file changed from proto3 to proto2, whose types need not have a JSON form.")
	}
}

// checkServices warns about each rpc that kept its name but is called in another way.
func (w *walker) checkServices() {
	old, changed := diff.OldNew(w.sides, w.sides.Writer, w.sides.Reader)
	oldMethods := map[[2]string]*tree.Method{}
	for _, service := range old.Services {
		for _, method := range service.Methods {
			oldMethods[[2]string{service.Name, method.Name}] = method
		}
	}
	for _, service := range changed.Services {
		w.budget.Spend(len(service.Methods))
		for _, after := range service.Methods {
			if before := oldMethods[[2]string{service.Name, after.Name}]; before != nil {
				w.checkMethod(spot{path: service.Name + "." + after.Name, position: after.Position()}, before, after)
			}
		}
	}
}

// checkMethod compares the request, the response and the idempotency level of two rpcs.
func (w *walker) checkMethod(at spot, before, after *tree.Method) {
	var changes []string
	if !sameType(before.Input, after.Input) || before.StreamsInput != after.StreamsInput {
		changes = append(changes, fmt.Sprintf("its request from %s to %s",
			argument(before.Input, before.StreamsInput), argument(after.Input, after.StreamsInput)))
	}
	if !sameType(before.Output, after.Output) || before.StreamsOutput != after.StreamsOutput {
		changes = append(changes, fmt.Sprintf("its response from %s to %s",
			argument(before.Output, before.StreamsOutput), argument(after.Output, after.StreamsOutput)))
	}
	if idempotency(before) != idempotency(after) {
		changes = append(changes, fmt.Sprintf("its idempotency_level from %s to %s", idempotency(before), idempotency(after)))
	}
	if len(changes) > 0 {
		w.add(rpcChanged, at, fmt.Sprintf("The rpc %s changed %s.", diff.Shorten(at.path), listSome(changes, ", and ")))
	}
}

// argument describes the request or the response of an rpc.
func argument(t tree.Type, streams bool) string {
	if streams {
		return "stream " + t.Label()
	}
	return t.Label()
}

// idempotency is the idempotency level of an rpc.
func idempotency(m *tree.Method) string {
	level, _ := tree.Standard(m.Options, "idempotency_level")
	return cmp.Or(level, "IDEMPOTENCY_UNKNOWN")
}
