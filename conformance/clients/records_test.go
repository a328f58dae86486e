package clients

import (
	"encoding/base64"
	"net/http"
	"reflect"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// The registry decodes what each serializer writes, and each deserializer reads what the registry encodes.
func TestRegistryDecodesAndEncodes(t *testing.T) {
	forEach(t, confluentClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		j := newJob(registry.URL, f.shipmentFor(t, c, registry.Client), useRegister)
		for _, framing := range []string{"payload", "header"} {
			j.Header = framing == "header"
			written := c.write(t, j, shipment)
			var decoded struct{ Record record }
			registry.Call(t, http.MethodPost, "/ext/v1/decode", map[string]string{
				"message":  base64.StdEncoding.EncodeToString(written.Value),
				"header":   base64.StdEncoding.EncodeToString(written.Header),
				"encoding": "base64",
			}, &decoded)
			if !reflect.DeepEqual(decoded.Record, shipment) {
				t.Errorf("with the %s framing, the registry decoded %v", framing, decoded.Record)
			}

			var encoded struct{ Message, Header []byte }
			request := map[string]any{"subject": subject, "record": shipment, "framing": framing, "encoding": "base64"}
			registry.Call(t, http.MethodPost, "/ext/v1/encode", request, &encoded)
			c.expect(t, j, message{Value: encoded.Message, Header: encoded.Header}, shipment)
		}
	})
}
