// Package tlsfiles makes the TLS configuration of a command's connection from PEM files.
package tlsfiles

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// Files names PEM files. Each may be left out.
type Files struct {
	// CA holds the authorities to trust, in place of the system's.
	CA string
	// Cert is a client certificate. Without Key, its key is expected in the same file.
	Cert, Key string
}

// Load reads the files.
func (f Files) Load() (*tls.Config, error) { return f.load(x509.NewCertPool()) }

// LoadWithSystemRoots is [Files.Load] for a connection that trusts the system's authorities too.
func (f Files) LoadWithSystemRoots() (*tls.Config, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("cannot read the system's certificate authorities: %w", err)
	}
	return f.load(roots)
}

// load adds the authorities of the CA file, if there is one, to roots.
func (f Files) load(roots *x509.CertPool) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		pem, _, err := textfile.Read(f.CA)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file: %w", err)
		}
		config.RootCAs = roots
		if !config.RootCAs.AppendCertsFromPEM([]byte(pem)) {
			return nil, fmt.Errorf("%s holds no certificate; give a PEM file", f.CA)
		}
	}
	if f.Cert == "" && f.Key != "" {
		return nil, errors.New("a client key needs its certificate; name that too")
	}
	if f.Cert != "" {
		certificate, err := loadKeyPair(f.Cert, cmp.Or(f.Key, f.Cert))
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate: %w; give PEM files of a certificate and its key", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// loadKeyPair is [tls.LoadX509KeyPair] for files that may have a byte-order mark.
func loadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	certificate, _, certificateErr := textfile.Read(certFile)
	key, _, keyErr := textfile.Read(keyFile)
	if err := cmp.Or(certificateErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair([]byte(certificate), []byte(key))
}
