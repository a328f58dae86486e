package confluent

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// settingRoutes serves configs and modes, which a context and a subject both have.
func settingRoutes() []transport.Route {
	return slices.Concat(scopeRoutes("", "the context's"), scopeRoutes("/{subject}", "a subject's"))
}

// scopeRoutes makes the routes whose paths end in a suffix. The owner goes into their summaries.
func scopeRoutes(suffix, owner string) []transport.Route {
	config := "/config" + suffix
	mode := "/mode" + suffix
	return []transport.Route{
		transport.Get(config, "Get "+owner+" config", transport.Reads(getConfig)).With(defaultToGlobalParam).Historic(),
		transport.Put(config, "Update "+owner+" config", transport.WritesBody("config", updateConfig)).With(ifSettingsParam),
		transport.Delete(config, "Delete "+owner+" config", transport.Writes("config", deleteConfig)).With(ifSettingsParam),
		transport.Get(mode, "Get "+owner+" mode", transport.Reads(getMode)).With(defaultToGlobalParam).Historic(),
		transport.Put(mode, "Set "+owner+" mode", transport.WritesBody("mode", setMode)).With(forceParam, ifSettingsParam),
		transport.Delete(mode, "Delete "+owner+" mode", transport.Writes("mode", deleteMode)).With(recursiveParam, ifSettingsParam),
	}
}

func getConfig(r *transport.Request, v *registry.View) (model.Config, error) {
	return v.Config(r.Scope(), r.Flag(defaultToGlobalParam))
}

func updateConfig(r *transport.Request, tx *registry.Tx, patch model.ConfigPatch) (api.UpdatedConfig, error) {
	r.RequireSettingsUnchanged(tx.View)
	config, err := tx.UpdateConfig(r.Scope(), patch)
	return api.UpdatedConfig(config), err
}

func deleteConfig(r *transport.Request, tx *registry.Tx) (model.Config, error) {
	r.RequireSettingsUnchanged(tx.View)
	return tx.DeleteConfig(r.Scope())
}

func getMode(r *transport.Request, v *registry.View) (api.Mode, error) {
	mode, err := v.Mode(r.Scope(), r.Flag(defaultToGlobalParam))
	return presentMode(mode), err
}

// setMode answers with the body as it was sent.
func setMode(r *transport.Request, tx *registry.Tx, body api.Mode) (api.Mode, error) {
	if !body.Mode.Given {
		return body, errcode.InvalidMode.Errorf(`The body has no "mode". Send one, or null to remove the setting.`)
	}
	r.RequireSettingsUnchanged(tx.View)
	return body, tx.SetMode(r.Scope(), body.Mode.Value, r.Flag(forceParam))
}

func deleteMode(r *transport.Request, tx *registry.Tx) (api.Mode, error) {
	r.RequireSettingsUnchanged(tx.View)
	mode, err := tx.DeleteMode(r.Scope(), r.Flag(recursiveParam))
	return presentMode(mode), err
}

// presentMode leaves the key out where no mode is set.
func presentMode(mode model.Mode) api.Mode {
	if mode == "" {
		return api.Mode{}
	}
	return api.Mode{Mode: model.Set(new(string(mode)))}
}
