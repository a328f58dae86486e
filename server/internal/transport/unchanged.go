package transport

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
)

// IfSettingsParam has the digest of the settings on which a change of a config, a mode or a policy builds.
var IfSettingsParam = Text{Name: "ifSettings"}

// RequireSettingsUnchanged fails the request, so that nothing is written, if it has an
// [IfSettingsParam] and the settings of its scope have changed since.
func (r *Request) RequireSettingsUnchanged(v *registry.View) {
	r.Fail(catalog.RequireUnchanged(v, r.Scope(), r.Text(IfSettingsParam)))
}
