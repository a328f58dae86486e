// Package seeding lets `registry serve --apply` reach into its own server.
//
// Package server is public, and a manifest's types are not. A method for manifests would be
// an exported name that no other program could call, so server sets [Apply] instead.
// Other programs send POST /ext/v1/apply.
package seeding

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

// Apply carries a manifest out as one change, with every permission. If the manifest is refused,
// the plan that says why is returned with the error. The handler must come from server.New.
var Apply func(ctx context.Context, server http.Handler, manifest plan.Manifest) (plan.Plan, error)
