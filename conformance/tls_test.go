package conformance_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// selfSigned returns a certificate that is its own authority, followed by its key.
func selfSigned(t *testing.T, name string) string {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

func TestTLSIsReloaded(t *testing.T) {
	t.Parallel()
	file := func(text string) string { return harness.WriteFile(t, "file.pem", text) }
	oldServer, newServer, oldClient, newClient := selfSigned(t, "old"), selfSigned(t, "new"), selfSigned(t, "ci"), selfSigned(t, "ci")
	served, authorities := file(oldServer), file(oldClient)
	registry := harness.Start(t, "--tls-cert", served, "--tls-key", served, "--tls-client-ca", authorities, "--access-file",
		harness.WriteFile(t, "access.yaml", `{users: [{name: robot, certificate: ci}], grants: [{users: [robot], allow: [read], subjects: ["*"]}]}`))
	expect := func(server, client string, admitted bool) {
		t.Helper()
		args := []string{"subjects", "--url", registry.URL, "--ca-cert", file(server)}
		if client != "" {
			args = append(args, "--client-cert", file(client))
		}
		if result := harness.Run(t, args...); (result.Code == 0) != admitted {
			t.Errorf("got %+v, want admitted to be %v", result, admitted)
		}
	}
	expect(oldServer, oldClient, true)
	expect(oldServer, newClient, false)
	expect(oldServer, "", false)
	expect(newServer, oldClient, false)

	harness.WriteFile(t, served, "half a file")
	registry.AwaitLog("reload failed")
	expect(oldServer, oldClient, true)

	harness.WriteFile(t, authorities, newClient)
	harness.WriteFile(t, served, newServer)
	registry.AwaitLog("reloaded")
	expect(newServer, newClient, true)
	expect(newServer, oldClient, false)

	if err := os.Remove(served); err != nil {
		t.Fatal(err)
	}
	result := harness.Run(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--tls-cert", served, "--tls-key", served)
	if result.Code == 0 || !strings.Contains(result.Stderr, served) {
		t.Errorf("starting without the certificate: %+v", result)
	}
}
