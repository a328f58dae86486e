package auth

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"net/url"
	"testing"
)

func named(commonName string, hosts ...string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: commonName}, DNSNames: hosts}
}

func TestCertificates(t *testing.T) {
	access, err := parse(`users:
  - {name: admin, certificate: admin}
  - {name: host, certificate: ci.example.com}
  - {name: mail, certificate: ann@example.com}
  - {name: mesh, certificate: "spiffe://example.com/pay"}
  - {name: exact, certificate: "DNS:Exact"}
  - {name: address, certificate: "IP:2001:DB8:0::1"}
  - {name: other, token: t}`)
	if err != nil {
		t.Fatal(err)
	}
	spiffe := []*url.URL{{Scheme: "spiffe", Host: "example.com", Path: "/pay"}}
	for _, test := range []struct {
		name        string
		certificate *x509.Certificate
		want        string
	}{
		{name: "a common name", certificate: named("admin"), want: "admin"},
		{name: "only a host", certificate: named("", "unlisted.example.com", "CI.example.com"), want: "host"},
		{name: "only a URI", certificate: &x509.Certificate{URIs: spiffe}, want: "mesh"},
		{name: "only an email address", certificate: &x509.Certificate{EmailAddresses: []string{"ann@example.com"}}, want: "mail"},
		{name: "only an IP address", certificate: &x509.Certificate{IPAddresses: []net.IP{net.ParseIP("2001:db8::1")}}, want: "address"},
		{name: "a name listed with its kind", certificate: named("unlisted", "exact"), want: "exact"},
		{name: "the common name before a host", certificate: named("admin", "ci.example.com"), want: "admin"},

		{name: "a host beside an unlisted common name", certificate: named("mallory", "ci.example.com")},
		{name: "a host that is another's common name", certificate: named("", "admin")},
		{name: "a host that is another's email address or URI", certificate: named("", "ann@example.com")},
		{name: "a common name that imitates a kind", certificate: named("DNS:Exact")},
		{name: "a common name that is another's host", certificate: named("exact")},
		{name: "a wildcard", certificate: named("", "*.example.com")},
		{name: "the names of two users", certificate: named("", "ci.example.com", "exact")},
		{name: "no name", certificate: named("", "")},
	} {
		caller, err := access.Login(t.Context(), Credentials{Certificate: test.certificate})
		if caller.Name != test.want || (err == nil) != (test.want != "") {
			t.Errorf("%s logs in as %q (%v), want %q", test.name, caller.Name, err, test.want)
		}
	}
}
