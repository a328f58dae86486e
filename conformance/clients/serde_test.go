package clients

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// carries fails the test unless the message's payload starts with the version's id.
func carries(t *testing.T, m message, version harness.Version) {
	t.Helper()
	if want := binary.BigEndian.AppendUint32([]byte{0}, uint32(version.ID)); !slices.Equal(m.Value[:5], want) {
		t.Errorf("the message starts with %x, want %x for version %d", m.Value[:5], want, version.Number)
	}
}

func hasVersions(t *testing.T, registry harness.Client, subject string, want int) {
	t.Helper()
	if got := registry.Latest(t, subject).Number; got != want {
		t.Errorf("%s has %d versions, want %d", subject, got, want)
	}
}

func TestEvolvesAndIsStoppedOnABreakingChange(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		first := newJob(registry.URL, f.load(t, "order"), useRegister)
		second := newJob(registry.URL, f.load(t, "order-extended"), useRegister)
		old := c.write(t, first, order)
		c.write(t, first, order)
		hasVersions(t, registry.Client, subject, 1)

		extended := c.write(t, second, extendedOrder)
		c.refuse(t, newJob(registry.URL, f.load(t, "order-broken"), useRegister), brokenOrder, http.StatusConflict)
		hasVersions(t, registry.Client, subject, 2)
		carries(t, extended, registry.Latest(t, subject))
		c.expect(t, second, old, order)
		c.expect(t, second, extended, extendedOrder)
	})
}

func TestReferences(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		j := newJob(registry.URL, f.shipmentFor(t, c, registry.Client), useRegister)
		c.expect(t, j, c.write(t, j, shipment), shipment)
		if got := registry.Latest(t, subject).References; !slices.Equal(got, j.Schema.References) {
			t.Errorf("stored references = %v, want %v", got, j.Schema.References)
		}
	})
}

// The same client registers the schema, because each spells a Protobuf file in its own way.
func TestAutoRegisterOff(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		j := newJob(registry.URL, f.load(t, "order"), useLookup)
		c.refuse(t, j, order, http.StatusNotFound)

		c.write(t, newJob(registry.URL, j.Schema, useRegister), order)
		first := registry.Latest(t, subject)
		c.refuse(t, newJob(registry.URL, f.load(t, "order-extended"), useLookup), extendedOrder, http.StatusNotFound)
		registry.Register(t, subject, f.load(t, "order-extended").Schema)
		m := c.write(t, j, order)
		carries(t, m, first)
		c.expect(t, j, m, order)
	})
}

func TestLatestVersion(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		j := newJob(registry.URL, f.load(t, "order-extended"), useLatest)
		registry.Register(t, subject, f.load(t, "order").Schema)
		latest := registry.Register(t, subject, j.Schema.Schema)
		m := c.write(t, j, extendedOrder)
		carries(t, m, latest)
		c.expect(t, j, m, extendedOrder)
	})
}

func TestLatestWithMetadata(t *testing.T) {
	forEach(t, confluentClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		j, newer := newJob(registry.URL, f.load(t, "order"), useMetadata), f.load(t, "order-extended")
		j.Schema.Metadata = json.RawMessage(`{"properties": {"release": "stable"}}`)
		newer.Metadata = json.RawMessage(`{"properties": {"release": "preview"}}`)
		stable := registry.Register(t, subject, j.Schema.Schema)
		registry.Register(t, subject, newer.Schema)

		j.Metadata = map[string]string{"release": "stable"}
		m := c.write(t, j, order)
		carries(t, m, stable)
		c.expect(t, j, m, order)
		j.Metadata = map[string]string{"release": "unheard-of"}
		c.refuse(t, j, order, http.StatusNotFound)
	})
}

func TestGUIDInAHeader(t *testing.T) {
	forEach(t, confluentClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		// Each use takes the GUID from another route.
		for _, use := range []use{useRegister, useLookup, useLatest} {
			j := newJob(registry.URL, f.load(t, "order"), use)
			j.Header = true
			m := c.write(t, j, order)
			want := "01" + strings.ReplaceAll(registry.Latest(t, subject).GUID, "-", "")
			if got := hex.EncodeToString(m.Header); !strings.HasPrefix(got, want) {
				t.Errorf("%s: the header is %s, want it to start with %s", use, got, want)
			}
			c.expect(t, j, m, order)
		}
	})
}

// Ids count per context, so the default context gives the same id another meaning.
func TestContextInTheURL(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		decoy := registry.Register(t, subject, f.load(t, "order-broken").Schema)
		j := newJob(registry.URL+"/contexts/.eu", f.load(t, "order"), useRegister)
		m := c.write(t, j, order)
		carries(t, m, decoy)
		carries(t, m, registry.Latest(t, ":.eu:"+subject))
		c.expect(t, j, m, order)
		hasVersions(t, registry.Client, subject, 1)
	})
}

// An association sends a topic to a subject other than the one that its name suggests.
func TestAssociatedSubject(t *testing.T) {
	forEach(t, confluentClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		j := newJob(registry.URL, f.load(t, "order"), useLatest)
		registry.Register(t, subject, f.load(t, "order-broken").Schema)
		shared := registry.Register(t, "shared-order", j.Schema.Schema)
		registry.Call(t, http.MethodPost, "/associations", json.RawMessage(`{
			"resourceName": "orders", "resourceNamespace": "cluster", "resourceId": "t-1", "resourceType": "topic",
			"associations": [{"subject": "shared-order", "associationType": "value", "lifecycle": "WEAK"}]}`), nil)
		m := c.write(t, j, order)
		carries(t, m, shared)
		c.expect(t, j, m, order)
	})
}
