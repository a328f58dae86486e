package confluent

import (
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/schema/cel"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func register(r *transport.Request, body api.SchemaRequest) (api.Schema, error) {
	var subject registry.Subject
	var verdict *check.Verdict // It stays nil if nothing had to be checked.
	var notKept error
	answer, err := writeSchema(r, "register", func(tx *registry.Tx) (_ api.Schema, err error) {
		subject = r.Subject(tx.View)
		var version registry.Version
		request := body.Registration(r.Flag(normalizeParam))
		if r.Flag(forceParam) {
			request.Force = &registry.Force{Reason: r.Text(messageParam)}
		}
		if latest := r.Number(ifLatestParam, -1); latest >= 0 {
			request.IfLatest = &latest
		}
		version, verdict, err = tx.RegisterJudged(subject, request)
		if err != nil {
			return api.Schema{}, err
		}
		// A tool that copies schemas with their ids produces nothing.
		imported := model.Or(body.ID, -1) >= 0 && tx.EffectiveMode(subject).Imports()
		if !imported {
			r.Uses(usage.Produced(version))
		}
		notKept = keepSource(tx, body, sources.Offer{Version: version, Normalize: request.Normalize, IsNew: verdict != nil})
		if notKept != nil && !errors.Is(notKept, sources.ErrNotKept) {
			return api.Schema{}, notKept
		}
		return presentRegistered(r, tx.View, version)
	})
	if err == nil && notKept != nil {
		r.Warn(compat.Warning{ID: "source-not-kept", Message: notKept.Error()})
	}
	if err == nil && verdict != nil {
		warnOfRules(r, subject, verdict)
		warnOfUsers(r, subject, verdict)
	}
	return answer, err
}

// keepSource stores the author's source, if the request has one.
func keepSource(tx *registry.Tx, body api.SchemaRequest, offer sources.Offer) error {
	if body.Source == nil {
		return nil
	}
	if len(body.TagsToAdd)+len(body.TagsToRemove) > 0 || body.PropagateTags {
		return fmt.Errorf("%w: The request edits tags, so the stored text is not the author's", sources.ErrNotKept)
	}
	offer.Source = *body.Source
	offer.Sent = body.Text
	_, err := sources.Keep(tx, offer)
	return err
}

// warnOfRules tells the caller and the log of faulty rules that a registration let
// through. It compiles the rules, so call it after the write has ended.
func warnOfRules(r *transport.Request, subject registry.Subject, verdict *check.Verdict) {
	warnings := cel.Warnings(r.Context(), verdict.RuleSet, verdict.Sent, verdict.History)
	r.Warn(warnings...)
	for _, w := range warnings[:min(len(warnings), transport.MaxWarnings)] {
		r.Log().Warn("registered a faulty rule", "subject", string(subject), "id", w.ID, "warning", w.Message)
	}
}

// warnOfUsers tells the caller and the log whom a registration breaks. Call it after the write has ended.
func warnOfUsers(r *transport.Request, subject registry.Subject, verdict *check.Verdict) {
	warnings := readers.Warnings(r.Context(), verdict, explanationSteps)
	for i, w := range warnings[:min(len(warnings), transport.MaxWarnings)] {
		r.Log().Warn("registered a schema that may break a user", "subject", string(subject), "id", w.ID, "warning", w.Message)
		warnings[i].Message = phrase.Clip(w.Message, maxExplanationEntry)
		if w.Example != nil {
			warnings[i].Message += " Example: " + phrase.Clip(w.Example.JSON, maxExplanationEntry/3)
		}
	}
	r.Warn(warnings...)
}

// noteRefusal keeps a refused registration.
func (a *API) noteRefusal(r *transport.Request, cause error) {
	// A request that only came too late says nothing about its schema.
	outrun := errors.Is(cause, errcode.Conflict) && r.Number(ifLatestParam, -1) >= 0
	if !transport.IsRefusal(cause) || outrun {
		return
	}
	subject, err := transport.Read(r, func(v *registry.View) (registry.Subject, error) { return r.Subject(v), nil })
	var body api.SchemaRequest
	if err == nil && transport.UnmarshalBody(r, &body) == nil {
		r.NoteRefusal(a.Refusals, subject, body.Canonical(), cause)
	}
}

// editTags registers a version again, with other inline tags, metadata or rules.
func editTags(r *transport.Request, body api.TagsRequest) (api.Schema, error) {
	edit := registry.TagEdit{
		Add:         body.TagsToAdd.Tagged(),
		Remove:      body.TagsToRemove.Tagged(),
		NewVersion:  body.NewVersion,
		Metadata:    body.Metadata,
		RuleSet:     body.RuleSet,
		MergeRules:  body.RulesToMerge,
		RemoveRules: body.RulesToRemove,
	}
	return writeSchema(r, "register", func(tx *registry.Tx) (api.Schema, error) {
		r.Fail(registry.ValidateScope(r.Scope())) // A bad name is reported before a bad version.
		version, err := tx.EditTags(r.Subject(tx.View), r.Version(), edit)
		if err != nil {
			return api.Schema{}, err
		}
		return presentRegistered(r, tx.View, version)
	})
}
