package clients

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// franz is franz-go's client, which covers the REST API and leaves encoding to its user.
type franz struct {
	*sr.Client
	t      *testing.T
	format format
}

func forEachFranz(t *testing.T, test func(*testing.T, franz, *harness.Registry)) {
	forEach(t, []client{{name: "franz-go"}}, func(t *testing.T, _ client, f format, registry *harness.Registry) {
		c, err := sr.NewClient(sr.URLs(registry.URL))
		must(t, err)
		test(t, franz{c, t, f}, registry)
	})
}

func (c franz) schema(name string, references ...sr.SchemaReference) sr.Schema {
	s := sr.Schema{Schema: c.format.load(c.t, name).Text, References: references}
	must(c.t, s.Type.UnmarshalText([]byte(c.format.schemaType)))
	return s
}

func (c franz) create(subject string, s sr.Schema) sr.SubjectSchema {
	c.t.Helper()
	created, err := c.CreateSchema(c.t.Context(), subject, s)
	must(c.t, err)
	return created
}

func (c franz) refused(err error, status, code int) {
	c.t.Helper()
	if refusal, ok := errors.AsType[*sr.ResponseError](err); !ok || refusal.StatusCode != status || refusal.ErrorCode != code {
		c.t.Errorf("got %#v, want status %d with code %d", err, status, code)
	}
}

func TestFranzFindsWhatItRegistered(t *testing.T) {
	forEachFranz(t, func(t *testing.T, c franz, _ *harness.Registry) {
		ctx := t.Context()
		first, second := c.create(subject, c.schema("order")), c.create(subject, c.schema("order-extended"))

		found, err := c.LookupSchema(ctx, subject, c.schema("order"))
		must(t, err)
		latest, err := c.SchemaByVersion(ctx, subject, -1)
		must(t, err)
		if found.ID != first.ID || found.Version != 1 || latest.ID != second.ID || latest.Version != 2 {
			t.Errorf("lookup = %+v and latest = %+v, want %+v and %+v", found, latest, first, second)
		}
		byID, err := c.SchemaByID(ctx, first.ID)
		must(t, err)
		byGUID, err := c.SchemaByGUID(ctx, first.GUID)
		must(t, err)
		if byID.Schema != first.Schema.Schema || byGUID.Schema.Schema != byID.Schema || byID.Type != c.schema("order").Type {
			t.Errorf("by id = %+v and by GUID = %+v, want %+v", byID, byGUID, first)
		}
		_, err = c.LookupSchema(ctx, subject, c.schema("order-broken"))
		c.refused(err, http.StatusNotFound, 40403)
	})
}

func TestFranzIsRefusedUntilTheLevelAllowsIt(t *testing.T) {
	forEachFranz(t, func(t *testing.T, c franz, _ *harness.Registry) {
		ctx, broken := t.Context(), c.schema("order-broken")
		c.create(subject, c.schema("order"))
		verdict, err := c.CheckCompatibility(sr.WithParams(ctx, sr.Verbose), subject, -1, broken)
		if err != nil || verdict.Is || len(verdict.Messages) == 0 {
			t.Errorf("check = %+v, %v; want reasons against it", verdict, err)
		}
		_, err = c.CreateSchema(ctx, subject, broken)
		c.refused(err, http.StatusConflict, 40901)

		must(t, c.SetCompatibility(ctx, sr.SetCompatibility{Level: sr.CompatNone}, subject)[0].Err)
		must(t, c.SetMode(ctx, sr.ModeReadOnly, subject)[0].Err)
		_, err = c.CreateSchema(ctx, subject, broken)
		c.refused(err, http.StatusUnprocessableEntity, 42205)

		must(t, c.ResetMode(ctx, subject)[0].Err)
		if created := c.create(subject, broken); created.Version != 2 {
			t.Errorf("created %+v, want version 2", created)
		}
	})
}

func TestFranzCannotDeleteWhatIsReferenced(t *testing.T) {
	forEachFranz(t, func(t *testing.T, c franz, _ *harness.Registry) {
		ctx := t.Context()
		c.create("address", c.schema(c.format.address))
		user := c.create(subject, c.schema("shipment", sr.SchemaReference{Name: c.format.reference, Subject: "address", Version: 1}))
		if users, err := c.SchemaReferences(ctx, "address", 1); err != nil || len(users) != 1 || users[0].ID != user.ID {
			t.Errorf("referenced by %+v, %v; want id %d", users, err, user.ID)
		}
		_, err := c.DeleteSubject(ctx, "address", sr.SoftDelete)
		c.refused(err, http.StatusUnprocessableEntity, 42206)

		for _, name := range []string{subject, "address"} {
			for _, how := range []sr.DeleteHow{sr.SoftDelete, sr.HardDelete} {
				_, err := c.DeleteSubject(ctx, name, how)
				must(t, err)
			}
		}
		_, err = c.SchemaByID(ctx, user.ID)
		c.refused(err, http.StatusNotFound, 40403)
	})
}

func TestFranzInAContext(t *testing.T) {
	forEachFranz(t, func(t *testing.T, c franz, registry *harness.Registry) {
		c.create(subject, c.schema("order-broken"))
		created, err := c.CreateSchema(sr.InContext(t.Context(), ".eu"), subject, c.schema("order"))
		must(t, err)
		if stored := registry.Latest(t, ":.eu:"+subject); created.ID != 1 || created.GUID != stored.GUID {
			t.Errorf("created %+v, want id 1 and the GUID of %+v", created, stored)
		}
		if contexts, err := c.Contexts(t.Context()); err != nil || !slices.Equal(contexts, []string{".", ".eu"}) {
			t.Errorf("contexts = %v, %v", contexts, err)
		}
	})
}
