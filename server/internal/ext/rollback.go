package ext

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/rollback"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// rollbackRoutes serves rollbacks, and the blocks that they leave.
func rollbackRoutes() []transport.Route {
	const subject = "/ext/v1/subjects/{subject}"
	return []transport.Route{
		transport.Post(subject+"/versions/{version}/rollback", "Make a version's schema the latest again", transport.Plain(rollBack)).
			With(blockParam, messageParam, dryRunParam),
		transport.Get("/ext/v1/blocks", "List the blocked schemas", transport.Reads(listBlocks)).
			With(transport.SubjectPrefixParam).Paged().Bulky(),
		transport.Delete(subject+"/blocks/{version}", "Lift the block of a version's schema", transport.Writes("unblock", unblock)),
	}
}

// rollBack answers with its change, which has no edits if there was nothing to do.
func rollBack(r *transport.Request) (history.Change, error) {
	number := numberedVersion(r)
	block := r.Flag(blockParam)
	dryRun := r.Flag(dryRunParam)
	if err := r.Err(); err != nil { // A malformed parameter must not write.
		return history.Change{}, err
	}
	intent := registry.Intent{Action: rollback.Action, Message: fmt.Sprintf("Roll back to version %d", number), Lane: string(r.Scope())}
	if message := r.Text(messageParam); message != "" {
		intent.Message += ": " + message
	}
	return history.Commit(r.Context(), r.Registry(), intent, dryRun, func(tx *registry.Tx) error {
		return rollback.To(tx, r.Subject(tx.View), number, block)
	})
}

func listBlocks(r *transport.Request, v *registry.View) ([]rollback.Block, error) {
	return transport.Page(r, transport.Uncapped, rollback.Blocks(v, r.SubjectPrefix(registry.AnyContext))), nil
}

func unblock(r *transport.Request, tx *registry.Tx) ([]rollback.Block, error) {
	return rollback.Unblock(tx, r.Subject(tx.View), numberedVersion(r))
}

// numberedVersion is the {version} segment of a route for which "latest" makes no sense.
func numberedVersion(r *transport.Request) int32 {
	number := r.Version()
	if number == registry.Latest {
		r.Fail(errcode.InvalidVersion.Errorf("Name the version by its number."))
	}
	return number
}
