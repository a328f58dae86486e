package upstream

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// remoteSubject is the [check.Source] of a subject in another process, read
// through Confluent's routes.
type remoteSubject struct {
	registry *Registry
	ctx      context.Context // Stored because a source lasts for only one check.
	subject  string
	config   model.Config
	// latest is empty for a subject without live versions.
	latest api.Schema
	// tables names table formats that must accept the schema, besides those in the policy.
	tables []string
}

// governingConfig reads the config that a registration under a subject would meet. For an
// alias that is its target's, which the config routes, unlike the others, do not follow.
func (r *Registry) governingConfig(ctx context.Context, subject string) (model.Config, error) {
	own, err := r.client.OwnConfig(ctx, subject)
	if err != nil && errcode.Of(err).Status() != http.StatusNotFound {
		return model.Config{}, err
	}
	if alias := model.Or(own.Alias, ""); alias != "" {
		subject = inContextOf(subject, alias)
	}
	return r.config(ctx, subject)
}

// config reads the config that applies to a subject. It falls back to the global
// one for registries that ignore defaultToGlobal.
func (r *Registry) config(ctx context.Context, subject string) (model.Config, error) {
	config, err := r.client.EffectiveConfig(ctx, subject)
	missing := errcode.Of(err).Status() == http.StatusNotFound
	withoutLevel := err == nil && config.Level == ""
	if missing || withoutLevel {
		config, err = r.client.GlobalConfig(ctx)
	}
	if err != nil {
		return config, err
	}
	config.Level, err = compat.ParseLevel(string(cmp.Or(config.Level, model.DefaultLevel)))
	return config.InForce(), err
}

func (s *remoteSubject) Config() model.Config { return s.config }

func (*remoteSubject) Reported() bool { return true }

// Versions lists the subject's versions only when more than the latest is asked for.
func (s *remoteSubject) Versions() iter.Seq2[check.Earlier, error] {
	return func(yield func(check.Earlier, error) bool) {
		if s.latest.Text == "" {
			return
		}
		if !yield(remoteVersion{source: s, number: s.latest.Version}, nil) {
			return
		}
		numbers, err := s.numbers(client.Visibility{})
		if err != nil {
			yield(nil, err)
			return
		}
		for _, number := range slices.Backward(numbers) {
			if number < s.latest.Version && !yield(remoteVersion{source: s, number: number}, nil) {
				return
			}
		}
	}
}

// numbers lists the subject's versions in order.
func (s *remoteSubject) numbers(visible client.Visibility) ([]int32, error) {
	numbers, err := s.registry.client.Versions(s.ctx, s.subject, visible)
	if notFound(err) {
		return nil, nil
	}
	slices.Sort(numbers)
	return numbers, err
}

// Demand applies the subject's policy, if the registry is ours and so has policies.
func (s *remoteSubject) Demand(verdict *check.Verdict) error {
	policy, err := s.registry.client.EffectivePolicy(s.ctx, s.subject)
	if err != nil && !unsupported(err) {
		return err
	}
	policy.Tables = slices.Concat(s.tables, policy.Tables)
	return s.Enforce(policy, &verdict.Terms)
}

// Floors reads the subject's floors, if the registry is ours.
func (s *remoteSubject) Floors() ([]model.ScopedFloor, error) {
	settings, err := s.registry.client.Settings(s.ctx, s.subject)
	if unsupported(err) {
		return nil, nil
	}
	return settings.Floors, err
}

func (s *remoteSubject) Enforce(policy model.Policy, terms *check.Terms) error {
	return table.ApplyPolicy(terms, policy, s.tableHistory)
}

// tableHistory fetches every version that a table has followed and that still exists.
func (s *remoteSubject) tableHistory() (table.History, error) {
	live, err := s.numbers(client.Visibility{})
	if err != nil {
		return nil, err
	}
	all, err := s.numbers(client.Visibility{Deleted: true})
	if err != nil {
		return nil, err
	}
	var history table.History
	for _, number := range all {
		schema, err := remoteVersion{source: s, number: number}.Parse()
		if err != nil {
			return nil, err
		}
		history = append(history, table.Version{Number: int(number), Schema: schema, Deleted: !slices.Contains(live, number)})
	}
	return history, nil
}

// remoteVersion is a remote subject's [check.Earlier].
type remoteVersion struct {
	source *remoteSubject
	number int32
}

func (v remoteVersion) Number() int32 { return v.number }

func (v remoteVersion) fetch() (api.Schema, error) {
	s := v.source
	if v.number == s.latest.Version {
		return s.latest, nil
	}
	return s.registry.version(s.ctx, s.subject, v.number)
}

func (v remoteVersion) Metadata() (*model.Metadata, error) {
	version, err := v.fetch()
	return version.Metadata, err
}

func (v remoteVersion) Parse() (compat.Schema, error) {
	s := v.source
	version, err := v.fetch()
	if err != nil {
		return nil, err
	}
	schema, err := s.registry.parse(s.ctx, cmp.Or(version.Subject, s.subject), version.Content)
	if err != nil {
		return nil, fmt.Errorf("version %d of %.300q cannot be read: %w", v.number, s.subject, err)
	}
	return schema, nil
}
