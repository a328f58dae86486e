package clients

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestLogins(t *testing.T) {
	t.Parallel()
	issuer := harness.StartIssuer(t)
	producer, producerKey := harness.Credentials(t, "producer")
	consumer, consumerKey := harness.Credentials(t, "consumer")
	access := harness.WriteFile(t, "access.yaml", fmt.Sprintf(`
oidc: {issuer: %q, audience: %s}
users:
%s%sgrants:
  - {users: [producer], groups: [writers], allow: [write], subjects: ["orders-*"]}
  - {users: [consumer], groups: [readers], allow: [read], subjects: ["orders-*"]}
`, issuer.URL, harness.Audience, producer, consumer))
	token := func(group string) login { return login{Token: issuer.Sign(issuer.Claims("service", group))} }

	for kind, logins := range map[string]struct{ writer, reader, wrong login }{
		"basic":  {login{User: "producer", Password: producerKey}, login{User: "consumer", Password: consumerKey}, login{User: "producer", Password: consumerKey}},
		"bearer": {token("writers"), token("readers"), login{Token: harness.StartIssuer(t).Sign(issuer.Claims("service", "writers"))}},
	} {
		for _, c := range confluentClients {
			t.Run(c.name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				registry := harness.Start(t, "--access-file", access)
				as := func(l login) job {
					j := newJob(registry.URL, avroFormat.load(t, "order"), useRegister)
					j.Login = l
					return j
				}
				c.refuse(t, as(logins.wrong), order, http.StatusUnauthorized)
				c.refuse(t, as(logins.reader), order, http.StatusForbidden)
				c.expect(t, as(logins.reader), c.write(t, as(logins.writer), order), order)
				c.write(t, as(logins.reader), order) // Registering what is there is a read.
			})
		}
	}
}
