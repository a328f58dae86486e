package client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// loadTLS reads the PEM files that the options name. Without a key file, the key is
// expected in the certificate's file.
func loadTLS(o Options) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		pem, _, err := textfile.Read(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(pem)) {
			return nil, fmt.Errorf("%s holds no certificate; give a PEM file", o.CAFile)
		}
	}
	if o.CertFile == "" && o.KeyFile != "" {
		return nil, errors.New("a client key needs its certificate; name that too")
	}
	if o.CertFile != "" {
		certificate, err := loadKeyPair(o.CertFile, cmp.Or(o.KeyFile, o.CertFile))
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
