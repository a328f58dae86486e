package server

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/server/internal/confluent"
	"github.com/schemaregistry/schema-registry/server/internal/ext"
	"github.com/schemaregistry/schema-registry/server/internal/glue"
	"github.com/schemaregistry/schema-registry/server/internal/openapi"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// newSite joins Confluent's API and ours, which share a listener, their content
// types and one OpenAPI description.
func (s *Server) newSite() transport.Site {
	release := cmp.Or(s.config.Version, "unknown")
	refusals := s.observed.refusals
	confluentAPI := &confluent.API{Release: release, Refusals: refusals}
	extAPI := &ext.API{
		Formats:    s.registry.EnabledFormats(),
		CheckSteps: s.config.Limits.CheckSteps,
		Refusals:   refusals,
		Polls:      history.NewPolls(s.registry, s.store),
		Usage:      s.observed.usage,
		Scans:      s.observed.scans,
		Notifier:   s.notifier,
		Gate:       s.gate,
		Evidence:   s.evidence(),
		Backups:    s.backups,
		DataDir:    s.config.DataDir,
		Metrics:    s.metrics,
		Bodies:     s.bodies,
	}
	site := transport.Site{
		Routes:          slices.Concat(confluentAPI.Routes(), extAPI.Routes()),
		MediaTypes:      confluent.MediaTypes(),
		DescriptionPath: ext.DescriptionPath,
	}
	extAPI.Description = func() (openapi.Document, error) { return describe(release, site) }
	return site
}

func (s *Server) newGlueSite() transport.Site {
	glueAPI := &glue.API{Refusals: s.observed.refusals}
	return glueAPI.Site()
}
