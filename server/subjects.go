package server

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

func subjectRoutes() []route {
	return []route{
		get("/subjects", "List subjects", reads(listSubjects)).
			with("subjectPrefix", "deleted", "deletedOnly").paged().historic().cached(),
		post("/subjects/{subject}", "Look a schema up", plainBody(lookUp)).
			with("normalize", "deleted", "format").historic().cached(),
		del("/subjects/{subject}", "Delete a subject", writes("delete", deleteSubject)).
			with("permanent"),
		get("/subjects/{subject}/metadata", "Get the latest version with some metadata", reads(latestWithMetadata)).
			with("key", "value", "deleted", "format").historic().cached(),
		get("/subjects/{subject}/versions", "List a subject's versions", reads(listVersions)).
			with("deleted", "deletedOnly", "deletedAsNegative").paged().historic().cached(),
		post("/subjects/{subject}/versions", "Register a schema", plainBody(register)).
			with("normalize", "format").keepingRefusals().cached(),
		get("/subjects/{subject}/versions/{version}", "Get a version", reads(getVersion)).
			with("deleted", "format", "referenceFormat", "findTags").historic().cached(),
		del("/subjects/{subject}/versions/{version}", "Delete a version", writes("delete", deleteVersion)).
			with("permanent"),
		get("/subjects/{subject}/versions/{version}/schema", "Get a version's text", reads(getVersionText)).
			with("deleted", "format").historic().cached(),
		get("/subjects/{subject}/versions/{version}/referencedby", "List the ids that refer to a version", reads(listReferrers)).
			with("deleted").paged().historic(),
		post("/subjects/{subject}/versions/{version}/tags", "Register a version again with other tags", writesBody("register", editTags)),
	}
}

func listSubjects(r *request, v *registry.View) ([]registry.Subject, error) {
	return page(r, uncapped, v.Subjects(r.prefix(registry.AnyContext), r.deletion())), nil
}

func listVersions(r *request, v *registry.View) ([]int32, error) {
	deletion, negate := r.deletion(), r.flag("deletedAsNegative")
	records, err := v.Versions(r.subject(v), deletion != registry.LiveOnly)
	if err != nil {
		return nil, err
	}
	return page(r, uncapped, func(yield func(int32) bool) {
		for record := range records {
			if negate && record.Deleted {
				record.Number = -record.Number
			}
			if (negate || deletion.Admits(record.Deleted)) && !yield(record.Number) {
				return
			}
		}
	}), nil
}

func getVersion(r *request, v *registry.View) (api.Schema, error) {
	version, err := v.Version(r.subject(v), r.version(), r.flag("deleted"))
	if err != nil {
		return api.Schema{}, err
	}
	return presentInFull(r, v, version)
}

func getVersionText(r *request, v *registry.View) (verbatim, error) {
	schema, err := getVersion(r, v)
	return verbatim(schema.Text), err
}

func latestWithMetadata(r *request, v *registry.View) (api.Schema, error) {
	names, values := r.texts("key"), r.texts("value")
	properties := make([]registry.Property, min(len(names), len(values)))
	for i := range properties {
		properties[i] = registry.Property{Name: names[i], Value: values[i]}
	}
	version, err := v.LatestWith(r.subject(v), properties, r.flag("deleted"))
	if err != nil {
		return api.Schema{}, err
	}
	return present(r, v, version)
}

func listReferrers(r *request, v *registry.View) ([]int32, error) {
	ids, err := v.Referrers(r.subject(v), r.version(), r.flag("deleted"))
	return page(r, pageCap, slices.Values(ids)), err
}

func lookUp(r *request, body api.SchemaRequest) (api.Schema, error) {
	options := registry.LookupOptions{Normalize: r.flag("normalize"), Deleted: r.flag("deleted")}
	schema, err := read(r, func(v *registry.View) (api.Schema, error) {
		version, err := v.Lookup(r.subject(v), body.Content, options)
		if err != nil {
			return api.Schema{}, err
		}
		return present(r, v, version)
	})
	return schema, r.missed(err, body, options)
}

func register(r *request, body api.SchemaRequest) (api.Schema, error) {
	var subject registry.Subject
	var verdict *check.Verdict
	answer, err := write(r, "register", func(tx *registry.Tx) (_ api.Schema, err error) {
		var version registry.Version
		subject = r.subject(tx.View)
		if version, verdict, err = tx.RegisterJudged(subject, body.Registration(r.flag("normalize"))); err != nil {
			return api.Schema{}, err
		}
		return presentRegistered(r, tx.View, version)
	})
	if err == nil && verdict != nil {
		r.warnOfRules(subject, verdict)
	}
	return answer, err
}

func editTags(r *request, tx *registry.Tx, body api.TagsRequest) (api.Schema, error) {
	r.note(registry.ValidateScope(r.scope())) // A bad name is reported before a bad version.
	version, err := tx.EditTags(r.subject(tx.View), r.version(), registry.TagEdit{
		Add: body.TagsToAdd.Tagged(), Remove: body.TagsToRemove.Tagged(), NewVersion: body.NewVersion,
		Metadata: body.Metadata, RuleSet: body.RuleSet, MergeRules: body.RulesToMerge, RemoveRules: body.RulesToRemove,
	})
	if err != nil {
		return api.Schema{}, err
	}
	return presentRegistered(r, tx.View, version)
}

func deleteSubject(r *request, tx *registry.Tx) ([]int32, error) {
	if r.flag("permanent") {
		return tx.PurgeSubject(r.subject(tx.View))
	}
	return tx.DeleteSubject(r.subject(tx.View))
}

func deleteVersion(r *request, tx *registry.Tx) (int32, error) {
	if r.flag("permanent") {
		return tx.PurgeVersion(r.subject(tx.View), r.version())
	}
	return tx.DeleteVersion(r.subject(tx.View), r.version())
}
