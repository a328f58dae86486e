package clients

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// Rules run in the client, from the rule set that the registry hands it with the schema.
// Python is left out: its executors need cel-python and tink, which .ci/tools does not install.
var ruleClients = []client{confluentGo, confluentNode}

func jobWithRule(t *testing.T, registry *harness.Registry, f format, rule string) job {
	j := newJob(registry.URL, f.load(t, "order"), useLatest)
	j.Schema.RuleSet = json.RawMessage(`{"domainRules": [` + rule + `]}`)
	registry.Register(t, subject, j.Schema.Schema)
	return j
}

func TestCELRuleRejectsABadRecord(t *testing.T) {
	forEach(t, ruleClients, func(t *testing.T, c client, f format, registry *harness.Registry) {
		check := `"type": "CEL", "expr": "message.total > 0.0"`
		if c == confluentNode && f == protobufFormat {
			// This client cannot evaluate CEL over a whole Protobuf message, and lets every record pass.
			check = `"type": "CEL_FIELD", "expr": "name == 'total' ; value > 0.0"`
		}
		j := jobWithRule(t, registry, f, `{"name": "positive-total", "kind": "CONDITION", "mode": "WRITE", `+check+`}`)
		c.expect(t, j, c.write(t, j, order), order)

		refund := maps.Clone(order)
		refund["total"] = -1.5
		if err := c.refuse(t, j, refund, 0); !strings.Contains(err.Text, "positive-total") && !strings.Contains(err.Text, "message.total") {
			t.Errorf("the failure names neither the rule nor its expression: %v", err)
		}
	})
}

func TestTaggedFieldIsEncrypted(t *testing.T) {
	forEach(t, ruleClients, func(t *testing.T, writer client, f format, registry *harness.Registry) {
		j := jobWithRule(t, registry, f, `{"name": "hide-pii", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": "ENCRYPT", "tags": ["PII"],
			"params": {"encrypt.kek.name": "customers", "encrypt.kms.type": "local-kms", "encrypt.kms.key.id": "key-1"}}`)
		j.Secret = "known to producers and consumers"
		m := writer.write(t, j, order)
		if bytes.Contains(m.Value, []byte("example.com")) || !bytes.Contains(m.Value, []byte("o-1")) {
			t.Errorf("want the email, and only the email, encrypted in %q", m.Value)
		}

		registry.Restart() // The only copy of the data key is now the one on the registry's disk.
		for _, reader := range ruleClients {
			reader.expect(t, j, m, order)
		}
	})
}
