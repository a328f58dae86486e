package confluent

import (
	"net/http"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func (a *API) metadataRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/", "Check that the registry answers", transport.Plain(root)).OpenTo(fromBrowser),
		transport.Post("/", "Check that the registry answers", transport.Plain(root)),
		transport.Get("/v1/metadata/id", "Identify the registry", transport.Reads(getIdentity)),
		transport.Get("/v1/metadata/version", "Get the API's version", transport.Plain(a.getRelease)),
		transport.Get("/v1/metadata/deployment", "Describe the deployment", transport.Plain(getDeployment)),
	}
}

// root answers a program with an empty object, and sends a person on to the web page.
func root(r *transport.Request) (struct{}, error) {
	if fromBrowser(r.HTTP()) {
		return struct{}{}, r.Redirect("ui/")
	}
	return struct{}{}, nil
}

// fromBrowser tells a person's browser from an old JDK, which also asks for
// text/html first, but never for XHTML.
func fromBrowser(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "application/xhtml+xml")
}

type clusterIdentity struct {
	Scope struct {
		Path     []string `json:"path"`
		Clusters struct {
			Kafka    string `json:"kafka-cluster"`
			Registry string `json:"schema-registry-cluster"`
		} `json:"clusters"`
	} `json:"scope"`
}

// getIdentity gives the registry's UUID where Confluent names the Kafka cluster
// that it stores its data in. Opening a view keeps a new node from answering before
// it has taken its log's UUID.
func getIdentity(r *transport.Request, _ *registry.View) (clusterIdentity, error) {
	var id clusterIdentity
	id.Scope.Clusters.Kafka = r.Store().ID()
	id.Scope.Clusters.Registry = "schema-registry"
	return id, nil
}

type release struct {
	Version string `json:"version"`
	Commit  string `json:"commitId"`
}

// getRelease gives Confluent's version, from which tools infer what they may
// call, and our own in place of the commit.
func (a *API) getRelease(*transport.Request) (release, error) {
	return release{Version: Version, Commit: a.Release}, nil
}

type deployment struct {
	Attributes []string `json:"attributes"`
}

func getDeployment(*transport.Request) (deployment, error) { return deployment{}, nil }
