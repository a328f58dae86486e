package server

import (
	"cmp"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// confluentVersion is the release whose API the registry answers as.
const confluentVersion = "8.3.1"

func metadataRoutes() []route {
	return []route{
		get("/", "Check that the registry answers", plain(root)),
		post("/", "Check that the registry answers", plain(root)),
		get("/v1/metadata/id", "Identify the registry", reads(getIdentity)),
		get("/v1/metadata/version", "Get the API's version", plain(getRelease)),
		get("/v1/metadata/deployment", "Describe the deployment", plain(getDeployment)),
	}
}

// root sends a person on to the web page.
func root(r *request) (struct{}, error) {
	if fromBrowser(r.echo.Request()) {
		return struct{}{}, r.echo.Redirect(http.StatusFound, "ui/")
	}
	return struct{}{}, nil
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
// that it stores its data in. The view keeps a new node from answering before it
// has taken its log's UUID.
func getIdentity(r *request, _ *registry.View) (clusterIdentity, error) {
	var id clusterIdentity
	id.Scope.Clusters.Kafka, id.Scope.Clusters.Registry = r.server.store.ID(), "schema-registry"
	return id, nil
}

type release struct {
	Version string `json:"version"`
	Commit  string `json:"commitId"`
}

// getRelease gives Confluent's version, from which tools infer what they may
// call, and our own in place of the commit.
func getRelease(r *request) (release, error) {
	return release{Version: confluentVersion, Commit: cmp.Or(r.server.config.Version, "unknown")}, nil
}

type deployment struct {
	Attributes []string `json:"attributes"`
}

func getDeployment(*request) (deployment, error) { return deployment{}, nil }
