package migrate

import (
	"context"
	"fmt"
	"net/url"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	"github.com/schemaregistry/schema-registry/storage"
)

// skipUnavailable reports whether an error means that the registry lacks a feature or
// forbids it, as a hosted one may on a cheaper plan. If so, it marks the feature's kinds
// as unlisted.
func (r *reader) skipUnavailable(err error, feature string, kinds ...storage.Kind) bool {
	if !isForbidden(err) && !isAbsent(err) {
		return false
	}
	if isForbidden(err) {
		r.note("The %s forbids reading %s, so they are left out. If it has any, use a login that may read them.", r.side, feature)
	}
	r.unlisted = append(r.unlisted, kinds...)
	return true
}

func (r *reader) readAssociations(ctx context.Context) error {
	path := client.Path("associations", "resources", association.Wildcard, association.Wildcard)
	identify := func(a association.MigrationItem) storage.Key { return a.Key() }
	all, _, err := readPages(ctx, r, path, url.Values{}, identify)
	if r.skipUnavailable(err, "associations", storage.KindAssociation) {
		return nil
	}
	for _, a := range all {
		if err := r.add(&a); err != nil {
			return err
		}
	}
	return err
}

func (r *reader) readKeys(ctx context.Context) error {
	names, err := r.readNames(ctx, keksPath)
	if r.skipUnavailable(err, "encryption keys", storage.KindKEK, storage.KindDEK) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := r.readKEK(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// readKEK reads a KEK and all the DEKs under it.
func (r *reader) readKEK(ctx context.Context, name string) error {
	path := keksPath + client.Path(name)
	kek, found, err := optional(get[keys.KEKItem](ctx, r.client, path+"?deleted=true"))
	if !found {
		return err
	}
	if err := r.add(&kek); err != nil {
		return err
	}
	subjects, _, err := optional(r.readNames(ctx, path+"/deks"))
	if err != nil {
		return err
	}
	return forEach(ctx, r, "DEKs", subjects, func(ctx context.Context, subject string) error {
		var deks []registry.Item
		for _, algorithm := range model.Algorithms() {
			series, err := r.readDEKs(ctx, path, subject, algorithm)
			if err != nil {
				return err
			}
			deks = append(deks, series...)
		}
		if len(deks) == 0 {
			r.mu.Lock()
			r.note("The %s lists DEKs of %.300q under the KEK %q but shows none of its own. "+
				"An alias hides them, and they are left out.", r.side, subject, name)
			r.mu.Unlock()
		}
		return r.addLocked(deks...)
	})
}

// readDEKs reads the versions of a subject's DEK for one algorithm. Under a shared KEK an
// answer also holds the key in clear, which an item has no field for and so never keeps.
func (r *reader) readDEKs(ctx context.Context, kekPath, subject string, algorithm model.Algorithm) ([]registry.Item, error) {
	path := kekPath + client.Path("deks", subject, "versions")
	query := "?deleted=true&algorithm=" + string(algorithm)
	numbers, _, err := optional(get[[]int32](ctx, r.client, path+query))
	if err != nil {
		return nil, err
	}
	var deks []registry.Item
	for _, number := range numbers {
		if number < 1 {
			continue // Confluent takes a version 0 but never serves it.
		}
		dek, found, err := optional(get[keys.DEKItem](ctx, r.client, fmt.Sprintf("%s/%d%s", path, number, query)))
		if err != nil {
			return nil, err
		}
		// Through an alias, the answer is another subject's DEK.
		if found && dek.Subject == subject {
			deks = append(deks, &dek)
		}
	}
	return deks, nil
}
