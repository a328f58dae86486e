package confluent

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

func (a *API) subjectRoutes() []transport.Route {
	const (
		subject  = "/subjects/{subject}"
		versions = subject + "/versions"
		version  = versions + "/{version}"
	)
	return []transport.Route{
		transport.Get("/subjects", "List subjects", transport.Reads(listSubjects)).
			With(transport.SubjectPrefixParam, deletedParam, transport.DeletedOnlyParam).Paged().Historic().Bulky().Cached(),
		transport.Post(subject, "Look a schema up", transport.PlainBody(lookUp)).
			With(normalizeParam, deletedParam, formatParam).Historic().Cached(),
		transport.Delete(subject, "Delete a subject", transport.Writes("delete", deleteSubject)).
			With(permanentParam).CheckingUse(),
		transport.Get(subject+"/metadata", "Get the latest version with some metadata", transport.Reads(latestWithMetadata)).
			With(keysParam, valuesParam, deletedParam, formatParam).Historic().Cached(),
		transport.Get(versions, "List a subject's versions", transport.Reads(listVersions)).
			With(deletedParam, transport.DeletedOnlyParam, deletedAsNegativeParam).Paged().Historic().Cached(),
		// A registration can be cached, because the cache keeps no answer of a request that wrote.
		transport.Post(versions, "Register a schema", transport.PlainBody(register)).
			With(normalizeParam, formatParam, forceParam, messageParam, ifLatestParam).CheckingUse().OnError(a.noteRefusal).Cached(),
		transport.Get(version, "Get a version", transport.Reads(getVersion)).
			With(deletedParam, formatParam, referenceFormatParam, findTagsParam).Historic().Cached(),
		transport.Delete(version, "Delete a version", transport.Writes("delete", deleteVersion)).
			With(permanentParam).CheckingUse(),
		transport.Get(version+"/schema", "Get a version's text", transport.Reads(getVersionText)).
			With(deletedParam, formatParam).Historic().Cached(),
		transport.Get(version+"/referencedby", "List the ids that refer to a version", transport.Reads(listReferrers)).
			With(deletedParam).Paged().Historic(),
		transport.Post(version+"/tags", "Register a version again with other tags", transport.PlainBody(editTags)),
	}
}

func listSubjects(r *transport.Request, v *registry.View) ([]registry.Subject, error) {
	subjects := v.Subjects(r.SubjectPrefix(registry.AnyContext), r.Deletion())
	return transport.Page(r, transport.Uncapped, subjects), nil
}

// listVersions lists version numbers. With deletedAsNegative it lists live and
// soft-deleted versions alike, and negates the numbers of the latter.
func listVersions(r *transport.Request, v *registry.View) ([]int32, error) {
	deletion := r.Deletion()
	negateDeleted := r.Flag(deletedAsNegativeParam)
	subject := r.Subject(v)
	records, err := v.Versions(subject, deletion != registry.LiveOnly)
	if err != nil {
		return nil, err
	}
	announceSunset(r, v, storage.VersionKey{Subject: subject})
	numbers := func(yield func(int32) bool) {
		for record := range records {
			number := record.Number
			if negateDeleted && record.Deleted {
				number = -number
			}
			listed := negateDeleted || deletion.Admits(record.Deleted)
			if listed && !yield(number) {
				return
			}
		}
	}
	return transport.Page(r, transport.Uncapped, numbers), nil
}

func getVersion(r *transport.Request, v *registry.View) (api.Schema, error) {
	version, err := v.Version(r.Subject(v), r.Version(), r.Flag(deletedParam))
	if err != nil {
		return api.Schema{}, err
	}
	r.Uses(usage.Fetched(version))
	schema, err := presentInFull(r, v, version)
	// On this route, and not by id, Confluent's GUID covers the references as they are shown.
	if !slices.Equal(schema.References, version.References) {
		shown := version.Content
		shown.References = schema.References
		schema.GUID = uuid.UUID(shown.GUID()).String()
	}
	return schema, err
}

func getVersionText(r *transport.Request, v *registry.View) (transport.Verbatim, error) {
	schema, err := getVersion(r, v)
	return transport.Verbatim(schema.Text), err
}

// latestWithMetadata pairs the keys and values in their order, and ignores those left over.
func latestWithMetadata(r *transport.Request, v *registry.View) (api.Schema, error) {
	names, values := r.Texts(keysParam), r.Texts(valuesParam)
	properties := make([]registry.Property, min(len(names), len(values)))
	for i := range properties {
		properties[i] = registry.Property{Name: names[i], Value: values[i]}
	}
	version, err := v.LatestWith(r.Subject(v), properties, r.Flag(deletedParam))
	if err != nil {
		return api.Schema{}, err
	}
	r.Uses(usage.Fetched(version))
	return present(r, v, version)
}

func listReferrers(r *transport.Request, v *registry.View) ([]int32, error) {
	ids, err := v.Referrers(r.Subject(v), r.Version(), r.Flag(deletedParam))
	return transport.Page(r, transport.PageCap, slices.Values(ids)), err
}

// lookUp finds the version that has a schema. If none does, the error names the nearest.
func lookUp(r *transport.Request, body api.SchemaRequest) (api.Schema, error) {
	options := registry.LookupOptions{Normalize: r.Flag(normalizeParam), Deleted: r.Flag(deletedParam)}
	schema, err := transport.Read(r, func(v *registry.View) (api.Schema, error) {
		version, err := v.Lookup(r.Subject(v), body.Content, options)
		if err != nil {
			return api.Schema{}, err
		}
		r.Uses(usage.Produced(version))
		return present(r, v, version)
	})
	if errcode.Of(err) != errcode.SchemaNotFound {
		return schema, err
	}
	nearest := tooBusyToExplain
	r.UnlessBusy(explanationTime, func(ctx context.Context) {
		// If the candidates cannot be read, the lookup's own error is still the answer.
		miss, _ := transport.Read(r, func(v *registry.View) (registry.Miss, error) {
			return v.Miss(r.Subject(v), body.Content, options)
		})
		nearest = explainMiss(ctx, miss)
	})
	if nearest != "" {
		err = errcode.SchemaNotFound.Errorf("%v %s", err, nearest)
	}
	return api.Schema{}, err
}

func deleteSubject(r *transport.Request, tx *registry.Tx) ([]int32, error) {
	if r.Flag(permanentParam) {
		return tx.PurgeSubject(r.Subject(tx.View))
	}
	return tx.DeleteSubject(r.Subject(tx.View))
}

func deleteVersion(r *transport.Request, tx *registry.Tx) (int32, error) {
	if r.Flag(permanentParam) {
		return tx.PurgeVersion(r.Subject(tx.View), r.Version())
	}
	return tx.DeleteVersion(r.Subject(tx.View), r.Version())
}
