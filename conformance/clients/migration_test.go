package clients

import (
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestRecordsOutliveAMigration(t *testing.T) {
	forEach(t, confluentClients, func(t *testing.T, c client, f format, old *harness.Registry) {
		// With this one gone, a target that counted for itself would give other ids.
		old.Register(t, "retired", f.load(t, "order-broken").Schema)
		old.Call(t, "DELETE", "/subjects/retired", nil, nil)
		old.Call(t, "DELETE", "/subjects/retired?permanent=true", nil, nil)
		byID := newJob(old.URL, f.shipmentFor(t, c, old.Client), useRegister)
		byGUID := byID
		byGUID.Header = true
		withID, withGUID := c.write(t, byID, shipment), c.write(t, byGUID, shipment)
		if len(withGUID.Header) == 0 {
			t.Fatal("the record has no GUID header")
		}

		fresh := harness.Start(t)
		if result := harness.Run(t, "migrate", "--from", old.URL, "--url", fresh.URL); result.Code != 0 {
			t.Fatalf("registry migrate: %+v", result)
		}
		old.Stop()

		byID.URL, byGUID.URL = fresh.URL, fresh.URL
		c.expect(t, byID, withID, shipment)
		c.expect(t, byGUID, withGUID, shipment)
		carries(t, withID, fresh.Latest(t, subject))
		carries(t, c.write(t, byID, shipment), fresh.Latest(t, subject))
		hasVersions(t, fresh.Client, subject, 1)
	})
}
