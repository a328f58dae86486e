package migrate

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/storage"
)

const keksPath = "/dek-registry/v1/keks"

// withheld reports whether a registry lacks a feature, or forbids it, as a
// hosted one may on a plan that does not include it.
func (r *reading) withheld(err error, feature string, kinds ...storage.Kind) bool {
	if status(err) == http.StatusForbidden {
		r.note("The %s forbids reading %s, so they are left out. If it has any, use a login that may read them.", r.side, feature)
	} else if !unserved(err) {
		return false
	}
	r.unseen = append(r.unseen, kinds...)
	return true
}

func (r *reading) readAssociations(ctx context.Context) error {
	path := client.Path("associations", "resources", association.Wildcard, association.Wildcard)
	all, _, err := list(ctx, r, path, url.Values{}, association.Key)
	if r.withheld(err, "associations", storage.KindAssociation) {
		return nil
	}
	for _, a := range all {
		if err := r.add(item{Association: &a}); err != nil {
			return err
		}
	}
	return err
}

func (r *reading) readKeys(ctx context.Context) error {
	names, err := r.names(ctx, keksPath)
	if r.withheld(err, "encryption keys", storage.KindKEK, storage.KindDEK) {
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

func (r *reading) readKEK(ctx context.Context, name string) error {
	path := keksPath + client.Path(name)
	kek, ok, err := optional(get[model.KEK](ctx, r.client, path+"?deleted=true"))
	if !ok {
		return err
	}
	if err := r.add(item{KEK: &kek}); err != nil {
		return err
	}
	subjects, _, err := optional(r.names(ctx, path+"/deks"))
	if err != nil {
		return err
	}
	return each(ctx, r, "DEKs", subjects, func(ctx context.Context, subject string) error {
		var deks []item
		for _, algorithm := range model.Algorithms() {
			series, err := r.readDEKs(ctx, path, subject, algorithm)
			if err != nil {
				return err
			}
			deks = append(deks, series...)
		}
		if len(deks) == 0 {
			r.mu.Lock()
			r.note("The %s lists DEKs of %.300q under the KEK %q but shows none of its own. An alias hides them, and they are left out.", r.side, subject, name)
			r.mu.Unlock()
		}
		return r.keep(deks...)
	})
}

// readDEKs keeps the wrapped material only. A shared KEK's DEKs also come in clear.
func (r *reading) readDEKs(ctx context.Context, kekPath, subject string, algorithm model.Algorithm) (deks []item, err error) {
	path, query := kekPath+client.Path("deks", subject, "versions"), "?deleted=true&algorithm="+string(algorithm)
	numbers, _, err := optional(get[[]int32](ctx, r.client, path+query))
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		if number < 1 { // Confluent takes a version 0 but never serves it.
			continue
		}
		dek, ok, err := optional(get[model.DEK](ctx, r.client, fmt.Sprintf("%s/%d%s", path, number, query)))
		if err != nil {
			return nil, err
		}
		if ok && dek.Subject == subject {
			deks = append(deks, item{DEK: &dek})
		}
	}
	return deks, nil
}
