package migrate

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// readSettings asks for the config and the mode of each scope, and of the two global ones.
func (r *reader) readSettings(ctx context.Context, scopes map[registry.Subject]bool) error {
	scopes[""] = true
	scopes[registry.Everywhere] = true
	sorted := slices.Sorted(maps.Keys(scopes))
	return forEach(ctx, r, "settings", sorted, func(ctx context.Context, scope registry.Subject) error {
		err := readSetting(ctx, r, "config", scope, func(config model.Config) registry.Item {
			return &registry.ConfigItem{Scope: string(scope), Config: config}
		})
		if err != nil {
			return err
		}
		return readSetting(ctx, r, "mode", scope, func(answer registry.ModeItem) registry.Item {
			return &registry.ModeItem{Scope: string(scope), Mode: answer.Mode}
		})
	})
}

// readSetting adds a scope's own config or mode, if it has one. A is the route's answer.
func readSetting[A any](ctx context.Context, r *reader, route string, scope registry.Subject, toItem func(A) registry.Item) error {
	path := client.SettingPath(route, string(scope))
	own, found, err := optional(get[A](ctx, r.client, path))
	if httpStatus(err) == http.StatusUnprocessableEntity {
		return nil // An older server refuses a name that it can have no setting for.
	}
	if !found {
		return err
	}
	setting := toItem(own)
	if scope == "" && isDefault(setting) {
		// The default context also answers with the default if its setting is unset. It
		// is unset if the effective setting differs, which then is that of all contexts.
		effective, err := get[A](ctx, r.client, path+"?defaultToGlobal=true")
		if err != nil || !isDefault(toItem(effective)) {
			return err
		}
	}
	return r.addLocked(setting)
}
