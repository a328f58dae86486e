package migrate

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// settingPath is the route of a scope's "config" or "mode".
func settingPath(route string, scope registry.Subject) string {
	if scope == "" {
		return client.Path(route)
	}
	return client.Path(route, string(scope))
}

func (r *reading) readSettings(ctx context.Context, scopes map[registry.Subject]bool) error {
	scopes[""], scopes[registry.Everywhere] = true, true
	return each(ctx, r, "settings", slices.Sorted(maps.Keys(scopes)), func(ctx context.Context, scope registry.Subject) error {
		err := readSetting(ctx, r, "config", scope, func(c model.Config) item {
			return item{Config: &mirror.Config{Scope: string(scope), Config: c}}
		})
		if err != nil {
			return err
		}
		return readSetting(ctx, r, "mode", scope, func(m mirror.Mode) item {
			return item{Mode: &mirror.Mode{Scope: string(scope), Mode: m.Mode}}
		})
	})
}

func readSetting[S any](ctx context.Context, r *reading, route string, scope registry.Subject, wrap func(S) item) error {
	path := settingPath(route, scope)
	own, ok, err := optional(get[S](ctx, r.client, path))
	if status(err) == http.StatusUnprocessableEntity { // An older server refuses a name that it can have no setting for.
		return nil
	}
	if !ok {
		return err
	}
	if scope == "" && isDefault(wrap(own)) {
		// That is also the answer if it is unset, and then the setting of all
		// contexts shows through in the effective one.
		effective, err := get[S](ctx, r.client, path+"?defaultToGlobal=true")
		if err != nil || !isDefault(wrap(effective)) {
			return err
		}
	}
	return r.keep(wrap(own))
}
