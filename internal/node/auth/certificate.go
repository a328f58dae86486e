package auth

import (
	"crypto/x509"
	"net"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// verifyCertificate finds the one user whom a verified certificate names.
func (a *Access) verifyCertificate(certificate *x509.Certificate) (registry.Caller, error) {
	commonName := certificate.Subject.CommonName
	alternatives := alternativeNames(certificate)
	var matching []string
	for _, u := range a.file.Users {
		if u.Certificate != "" && certifies(commonName, alternatives, u.Certificate) {
			matching = append(matching, u.Name)
		}
	}
	switch len(matching) {
	case 0:
		return registry.Caller{}, errcode.Unauthenticated.Errorf(
			"No user has the certificate with the common name %.80q and the alternative names %.300q. "+
				"List one of them in the registry's access file, or send another login.", commonName, strings.Join(alternatives, ", "))
	case 1:
		return a.accounts[matching[0]].caller, nil
	default:
		return registry.Caller{}, errcode.Unauthenticated.Errorf(
			"The certificate has the names of several users, so it logs in as none. Use a certificate for one user.")
	}
}

// certifies reports whether a certificate's names include the one that a user lists.
//
// A listed name with a kind, such as "DNS:ci.example.com", matches only an alternative name
// of that kind. Any other is a common name. Only in a certificate that has none may an
// alternative name stand in for it, so that a second name never makes its holder someone else.
func certifies(commonName string, alternatives []string, listed string) bool {
	kind, name, hasColon := strings.Cut(listed, ":")
	hasKind := hasColon && slices.Contains([]string{"DNS", "URI", "email", "IP"}, kind)
	if !hasKind && commonName != "" {
		return listed == commonName
	}
	if !hasKind {
		kind, name = kindByForm(listed), listed
	}
	return slices.Contains(alternatives, alternativeName(kind, name))
}

// kindByForm says which kind of alternative name a text looks like. A bare word, such
// as "admin", is of no kind, and so only ever matches a common name.
func kindByForm(name string) string {
	switch {
	case net.ParseIP(name) != nil:
		return "IP"
	case strings.Contains(name, ":"):
		return "URI"
	case strings.Contains(name, "@"):
		return "email"
	case strings.Contains(name, "."):
		return "DNS"
	default:
		return ""
	}
}

// alternativeNames lists a certificate's subject alternative names, each with its kind.
func alternativeNames(certificate *x509.Certificate) []string {
	var names []string
	for _, host := range certificate.DNSNames {
		names = append(names, alternativeName("DNS", host))
	}
	for _, uri := range certificate.URIs {
		names = append(names, alternativeName("URI", uri.String()))
	}
	for _, address := range certificate.EmailAddresses {
		names = append(names, alternativeName("email", address))
	}
	for _, ip := range certificate.IPAddresses {
		names = append(names, alternativeName("IP", ip.String()))
	}
	return names
}

// alternativeName writes a name in the form in which names are compared.
func alternativeName(kind, name string) string {
	switch kind {
	case "DNS":
		name = strings.ToLower(name)
	case "IP":
		name = net.ParseIP(name).String()
	}
	return kind + ":" + name
}
