package confluent

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// keyRoutes serves client-side encryption. A DEK (data encryption key) encrypts a
// subject's fields, and is stored wrapped by a KEK (key encryption key), which
// stays in the user's key management service.
func keyRoutes() []transport.Route {
	const (
		keks    = "/dek-registry/v1/keks"
		kek     = keks + "/{kek}"
		dek     = kek + "/deks/{subject}"
		version = dek + "/versions/{version}"
	)
	return []transport.Route{
		transport.Get(keks, "List KEKs", transport.Reads(listKEKs)).With(deletedParam, subjectPrefixesParam).Paged().Bulky(),
		transport.Post(keks, "Create a KEK", transport.WritesBody("key", createKEK)).With(testSharingParam),
		transport.Get(kek, "Get a KEK", transport.Reads(getKEK)).With(deletedParam),
		transport.Put(kek, "Update a KEK", transport.WritesBody("key", updateKEK)).With(testSharingParam),
		transport.Delete(kek, "Delete a KEK", transport.Writes("key", deleteKEK)).With(permanentParam),
		transport.Post(kek+"/undelete", "Undelete a KEK", transport.Writes("key", undeleteKEK)),
		transport.Post(kek+"/test", "Test a shared KEK", transport.Reads(testKEK)),

		transport.Get(kek+"/deks", "List the subjects that have a DEK", transport.Reads(listDEKSubjects)).
			With(deletedParam).Paged().Bulky(),
		transport.Post(kek+"/deks", "Create a DEK for the subject in the body", transport.WritesBody("key", createDEK)),
		transport.Post(dek, "Create a DEK", transport.WritesBody("key", createDEK)).
			With(rewrapParam),
		transport.Get(dek, "Get version 1 of a DEK", transport.Reads(getDEK)).
			With(algorithmParam, deletedParam),
		transport.Delete(dek, "Delete every version of a DEK", transport.Writes("key", deleteDEK)).
			With(algorithmParam, permanentParam),
		transport.Post(dek+"/undelete", "Undelete every version of a DEK", transport.Writes("key", undeleteDEK)).
			With(algorithmParam),
		transport.Get(dek+"/versions", "List a DEK's versions", transport.Reads(listDEKVersions)).
			With(algorithmParam, deletedParam).Paged(),
		transport.Get(version, "Get a version of a DEK", transport.Reads(getDEK)).
			With(algorithmParam, deletedParam),
		transport.Delete(version, "Delete a version of a DEK", transport.Writes("key", deleteDEK)).
			With(algorithmParam, permanentParam),
		transport.Post(version+"/undelete", "Undelete a version of a DEK", transport.Writes("key", undeleteDEK)).
			With(algorithmParam),
	}
}

func listKEKs(r *transport.Request, v *registry.View) ([]string, error) {
	names := keys.KEKs(v, r.Texts(subjectPrefixesParam), r.Flag(deletedParam))
	return transport.Page(r, transport.Uncapped, names), nil
}

func createKEK(r *transport.Request, tx *registry.Tx, body api.KEK) (api.KEK, error) {
	kek, err := keys.CreateKEK(tx, model.KEK(body), r.Flag(testSharingParam))
	return api.KEK(kek), err
}

func getKEK(r *transport.Request, v *registry.View) (api.KEK, error) {
	kek, err := keys.KEK(v, r.Segment("kek"), r.Flag(deletedParam))
	return api.KEK(kek), err
}

func updateKEK(r *transport.Request, tx *registry.Tx, body keys.KEKPatch) (api.KEK, error) {
	kek, err := keys.UpdateKEK(tx, r.Segment("kek"), body, r.Flag(testSharingParam))
	return api.KEK(kek), err
}

func deleteKEK(r *transport.Request, tx *registry.Tx) (transport.NoContent, error) {
	return transport.NoContent{}, keys.DeleteKEK(tx, r.Segment("kek"), r.Flag(permanentParam))
}

func undeleteKEK(r *transport.Request, tx *registry.Tx) (transport.NoContent, error) {
	return transport.NoContent{}, keys.UndeleteKEK(tx, r.Segment("kek"))
}

func testKEK(r *transport.Request, v *registry.View) (api.KEK, error) {
	return api.KEK{}, keys.TestKEK(v, r.Segment("kek"))
}

func listDEKSubjects(r *transport.Request, v *registry.View) ([]string, error) {
	subjects, err := keys.Subjects(v, r.Segment("kek"), r.Flag(deletedParam))
	return transport.Page(r, transport.Uncapped, slices.Values(subjects)), err
}

// dekSeries names the versions of the DEK that a request is about.
func dekSeries(r *transport.Request, v *registry.View) keys.Series {
	algorithm := transport.Choice(r, "algorithm", r.Text(algorithmParam), model.Algorithms()...)
	return keys.Series{
		KEK:       r.Segment("kek"),
		Subject:   keys.Resolve(v, r.Scope()),
		Algorithm: cmp.Or(algorithm, model.DefaultAlgorithm),
	}
}

// createDEK serves two routes. The one without a subject in its path takes it from
// the body, and cannot rewrap.
func createDEK(r *transport.Request, tx *registry.Tx, body api.DEKRequest) (api.DEK, error) {
	series := dekSeries(r, tx.View)
	series.Algorithm = cmp.Or(body.Algorithm, model.DefaultAlgorithm)
	rewrap := r.Flag(rewrapParam)
	if r.Segment("subject") == "" {
		series.Subject = registry.ParseSubject(body.Subject)
		rewrap = false
	}
	dek, err := series.Create(tx, keys.NewDEK{Version: body.Version, Material: body.Material, Deleted: body.Deleted}, rewrap)
	return api.DEK(dek), err
}

// getDEK gives version 1, not the latest, where the path names none. So does Confluent.
func getDEK(r *transport.Request, v *registry.View) (api.DEK, error) {
	dek, err := dekSeries(r, v).Get(v, cmp.Or(r.Version(), 1), r.Flag(deletedParam))
	return api.DEK(dek), err
}

func listDEKVersions(r *transport.Request, v *registry.View) ([]int32, error) {
	deks, err := dekSeries(r, v).Versions(v, r.Flag(deletedParam))
	page := transport.Page(r, transport.Uncapped, slices.Values(deks))
	return mapped(page, func(dek model.DEK) int32 { return dek.Version }), err
}

func deleteDEK(r *transport.Request, tx *registry.Tx) (transport.NoContent, error) {
	return transport.NoContent{}, dekSeries(r, tx.View).Delete(tx, r.Version(), r.Flag(permanentParam))
}

func undeleteDEK(r *transport.Request, tx *registry.Tx) (transport.NoContent, error) {
	return transport.NoContent{}, dekSeries(r, tx.View).Undelete(tx, r.Version())
}
