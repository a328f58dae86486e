package server

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
)

func keyRoutes() []route {
	const (
		keks    = "/dek-registry/v1/keks"
		kek     = keks + "/{kek}"
		dek     = kek + "/deks/{subject}"
		version = dek + "/versions/{version}"
	)
	return []route{
		get(keks, "List KEKs", reads(listKEKs)).with("deleted", "subjectPrefix").paged(),
		post(keks, "Create a KEK", writesBody("key", createKEK)).with("testSharing"),
		get(kek, "Get a KEK", reads(getKEK)).with("deleted"),
		put(kek, "Update a KEK", writesBody("key", updateKEK)).with("testSharing"),
		del(kek, "Delete a KEK", writes("key", deleteKEK)).with("permanent"),
		post(kek+"/undelete", "Undelete a KEK", writes("key", undeleteKEK)),
		post(kek+"/test", "Test a shared KEK", reads(testKEK)),
		get(kek+"/deks", "List the subjects that have a DEK", reads(listDEKSubjects)).with("deleted").paged(),
		post(kek+"/deks", "Create a DEK for the subject in the body", writesBody("key", createDEK)),
		post(dek, "Create a DEK", writesBody("key", createDEK)).with("rewrap"),
		get(dek, "Get version 1 of a DEK", reads(getDEK)).with("algorithm", "deleted"),
		del(dek, "Delete every version of a DEK", writes("key", deleteDEK)).with("algorithm", "permanent"),
		post(dek+"/undelete", "Undelete every version of a DEK", writes("key", undeleteDEK)).with("algorithm"),
		get(dek+"/versions", "List a DEK's versions", reads(listDEKVersions)).with("algorithm", "deleted").paged(),
		get(version, "Get a version of a DEK", reads(getDEK)).with("algorithm", "deleted"),
		del(version, "Delete a version of a DEK", writes("key", deleteDEK)).with("algorithm", "permanent"),
		post(version+"/undelete", "Undelete a version of a DEK", writes("key", undeleteDEK)).with("algorithm"),
	}
}

func listKEKs(r *request, v *registry.View) ([]string, error) {
	return page(r, uncapped, keys.KEKs(v, r.texts("subjectPrefix"), r.flag("deleted"))), nil
}

func createKEK(r *request, tx *registry.Tx, body api.KEK) (api.KEK, error) {
	kek, err := keys.CreateKEK(tx, model.KEK(body), r.flag("testSharing"))
	return api.KEK(kek), err
}

func getKEK(r *request, v *registry.View) (api.KEK, error) {
	kek, err := keys.KEK(v, r.param("kek"), r.flag("deleted"))
	return api.KEK(kek), err
}

func updateKEK(r *request, tx *registry.Tx, body keys.KEKPatch) (api.KEK, error) {
	kek, err := keys.UpdateKEK(tx, r.param("kek"), body, r.flag("testSharing"))
	return api.KEK(kek), err
}

func deleteKEK(r *request, tx *registry.Tx) (noContent, error) {
	return noContent{}, keys.DeleteKEK(tx, r.param("kek"), r.flag("permanent"))
}

func undeleteKEK(r *request, tx *registry.Tx) (noContent, error) {
	return noContent{}, keys.UndeleteKEK(tx, r.param("kek"))
}

func testKEK(r *request, v *registry.View) (api.KEK, error) {
	return api.KEK{}, keys.TestKEK(v, r.param("kek"))
}

func listDEKSubjects(r *request, v *registry.View) ([]string, error) {
	subjects, err := keys.Subjects(v, r.param("kek"), r.flag("deleted"))
	return page(r, uncapped, slices.Values(subjects)), err
}

func (r *request) series(v *registry.View) keys.Series {
	algorithm := choice(r, "algorithm", r.text("algorithm"), model.Algorithms()...)
	return keys.Series{KEK: r.param("kek"), Subject: keys.Resolve(v, r.scope()), Algorithm: cmp.Or(algorithm, model.DefaultAlgorithm)}
}

func createDEK(r *request, tx *registry.Tx, body api.DEKRequest) (api.DEK, error) {
	series, rewrap := r.series(tx.View), r.flag("rewrap")
	series.Algorithm = cmp.Or(body.Algorithm, model.DefaultAlgorithm)
	if r.param("subject") == "" {
		series.Subject, rewrap = registry.ParseSubject(body.Subject), false
	}
	dek, err := series.Create(tx, keys.NewDEK{Version: body.Version, Material: body.Material, Deleted: body.Deleted}, rewrap)
	return api.DEK(dek), err
}

func getDEK(r *request, v *registry.View) (api.DEK, error) {
	dek, err := r.series(v).Get(v, cmp.Or(r.version(), 1), r.flag("deleted"))
	return api.DEK(dek), err
}

func listDEKVersions(r *request, v *registry.View) ([]int32, error) {
	deks, err := r.series(v).Versions(v, r.flag("deleted"))
	return mapped(page(r, uncapped, slices.Values(deks)), func(dek model.DEK) int32 { return dek.Version }), err
}

func deleteDEK(r *request, tx *registry.Tx) (noContent, error) {
	return noContent{}, r.series(tx.View).Delete(tx, r.version(), r.flag("permanent"))
}

func undeleteDEK(r *request, tx *registry.Tx) (noContent, error) {
	return noContent{}, r.series(tx.View).Undelete(tx, r.version())
}
