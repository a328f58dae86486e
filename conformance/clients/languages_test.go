package clients

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestRecordsCrossLanguages(t *testing.T) {
	forEach(t, allClients, func(t *testing.T, writer client, f format, registry *harness.Registry) {
		readers := allClients
		if writer == kafkaJS && f == protobufFormat {
			readers = []client{kafkaJS} // It leaves out the message index, which the others need.
		}
		j := newJob(registry.URL, f.shipmentFor(t, writer, registry.Client), useRegister)
		m := writer.write(t, j, shipment)
		for _, reader := range readers {
			reader.expect(t, j, m, shipment)
		}
	})
}

// Go sends a Protobuf schema as text and the others send a descriptor, and each reads it in the form
// that it sends. A message's position has to survive the trip between the two.
func TestNestedProtobufMessageWithWellKnownTypes(t *testing.T) {
	t.Parallel()
	invoice := parseRecord(`{"issued": "2026-03-01T09:30:00Z", "remark": "second copy", "office": {"city": "Tromsø"},
		"coupon": "", "state": "PAID", "receipt": {"id": "r-1"}}`)
	for _, writer := range confluentClients {
		t.Run(writer.name, func(t *testing.T) {
			t.Parallel()
			billing := protobufFormat.load(t, "billing")
			nested := billing.descriptor.ParentFile().Messages().ByName("Invoice").Messages().ByName("Copy")
			j := newJob(harness.Start(t).URL, billing.withMessage(nested), useRegister)
			for _, j.Header = range []bool{false, true} {
				m := writer.write(t, j, invoice)
				for _, reader := range confluentClients {
					reader.expect(t, j, m, invoice)
				}
			}
		})
	}
}

// Maps do not cross between Go and JavaScript, because of two forms that the registry keeps as
// Confluent has them. A descriptor's map is stored as an entry message, which Go refuses to parse
// unless it was normalized. A text's map is served as a field without a type, which JavaScript misreads.
func TestProtobufMaps(t *testing.T) {
	t.Parallel()
	directory := parseRecord(`{"offices": {"north": {"city": "Tromsø"}}, "floors": {"3": "sales"}}`)
	for _, c := range []struct {
		writer    client
		normalize bool
		readers   []client
	}{
		{confluentGo, false, []client{confluentGo, confluentPython}},
		{confluentPython, false, []client{confluentPython, confluentNode}},
		{confluentNode, false, []client{confluentPython, confluentNode}},
		{confluentPython, true, []client{confluentGo, confluentPython}},
		{confluentNode, true, []client{confluentGo, confluentPython}},
	} {
		t.Run(fmt.Sprintf("%s/normalize=%v", c.writer.name, c.normalize), func(t *testing.T) {
			registry := harness.Start(t)
			registry.Call(t, http.MethodPut, "/config/"+subject, map[string]bool{"normalize": c.normalize}, nil)
			j := newJob(registry.URL, protobufFormat.load(t, "directory"), useRegister)
			m := c.writer.write(t, j, directory)
			for _, reader := range c.readers {
				reader.expect(t, j, m, directory)
			}
		})
	}
}

// Given no schema, the JavaScript serializers make one up from the record.
func TestNodeDerivesItsSchema(t *testing.T) {
	t.Parallel()
	for _, f := range []format{avroFormat, jsonFormat} {
		t.Run(f.dir, func(t *testing.T) {
			j := newJob(harness.Start(t).URL, schema{Schema: harness.Schema{Type: f.schemaType}}, useRegister)
			priced := record{"id": "o-1", "total": 12.5}
			confluentPython.expect(t, j, confluentNode.write(t, j, priced), priced)
			confluentNode.refuse(t, j, record{"id": "o-2", "total": "plenty"}, http.StatusConflict)
		})
	}
}
