package server

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

func settingRoutes() []route {
	var all []route
	for _, scope := range []struct{ path, owner string }{{"", "the context's"}, {"/{subject}", "a subject's"}} {
		config, mode := "/config"+scope.path, "/mode"+scope.path
		all = append(all,
			get(config, "Get "+scope.owner+" config", reads(getConfig)).with("defaultToGlobal").historic(),
			put(config, "Update "+scope.owner+" config", writesBody("config", updateConfig)),
			del(config, "Delete "+scope.owner+" config", writes("config", deleteConfig)),
			get(mode, "Get "+scope.owner+" mode", reads(getMode)).with("defaultToGlobal").historic(),
			put(mode, "Set "+scope.owner+" mode", writesBody("mode", setMode)).with("force"),
			del(mode, "Delete "+scope.owner+" mode", writes("mode", deleteMode)).with("recursive"),
		)
	}
	return all
}

func getConfig(r *request, v *registry.View) (model.Config, error) {
	return v.Config(r.scope(), r.flag("defaultToGlobal"))
}

func updateConfig(r *request, tx *registry.Tx, patch model.ConfigPatch) (api.UpdatedConfig, error) {
	config, err := tx.UpdateConfig(r.scope(), patch)
	return api.UpdatedConfig(config), err
}

func deleteConfig(r *request, tx *registry.Tx) (model.Config, error) {
	return tx.DeleteConfig(r.scope())
}

func getMode(r *request, v *registry.View) (api.Mode, error) {
	mode, err := v.Mode(r.scope(), r.flag("defaultToGlobal"))
	return wireMode(mode), err
}

func setMode(r *request, tx *registry.Tx, body api.Mode) (api.Mode, error) {
	if !body.Mode.Given {
		return body, errcode.InvalidMode.Errorf(`The body has no "mode". Send one, or null to remove the setting.`)
	}
	return body, tx.SetMode(r.scope(), body.Mode.Value, r.flag("force"))
}

func deleteMode(r *request, tx *registry.Tx) (api.Mode, error) {
	mode, err := tx.DeleteMode(r.scope(), r.flag("recursive"))
	return wireMode(mode), err
}

func wireMode(mode model.Mode) api.Mode {
	if mode == "" {
		return api.Mode{}
	}
	return api.Mode{Mode: model.Set(new(string(mode)))}
}
