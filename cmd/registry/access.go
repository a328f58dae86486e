package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/schemaregistry/schema-registry/internal/node/reload"
)

// accessFlags are serve's flags for logins and TLS.
type accessFlags struct {
	AccessFile    string   `placeholder:"FILE" help:"YAML file of users and grants. Without one, anyone may do anything."`
	AllowedHosts  []string `placeholder:"NAME" help:"Names beside localhost under which browsers may reach a registry without --access-file, or * for any."`
	TLSCert       string   `name:"tls-cert" placeholder:"FILE" help:"PEM file of the certificate chain; serves HTTPS."`
	TLSKey        string   `name:"tls-key" placeholder:"FILE" help:"PEM file of its key."`
	TLSClientCA   string   `name:"tls-client-ca" placeholder:"FILE" help:"PEM file of the authorities of client certificates."`
	TLSClientAuth string   `name:"tls-client-auth" default:"required" enum:"required,optional" help:"With --tls-client-ca, whether a client certificate is required or optional."`
}

// loadTLS reads the PEM files. It returns nil if the flags do not ask for TLS.
func (f accessFlags) loadTLS() (*reload.Value[tls.Config], error) {
	if f.TLSCert == "" && f.TLSKey == "" && f.TLSClientCA == "" {
		return nil, nil
	}
	if f.TLSCert == "" || f.TLSKey == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	paths := []string{f.TLSCert, f.TLSKey}
	if f.TLSClientCA != "" {
		paths = append(paths, f.TLSClientCA)
	}
	config, err := reload.Load(f.tlsConfig, paths...)
	if err != nil {
		return nil, fmt.Errorf("TLS cannot be set up: %w; give PEM files of a certificate and its key", err)
	}
	return config, nil
}

// withTLS wraps some listeners in place. Each connection gets the configuration in force when it starts.
func withTLS(listeners []net.Listener, config *reload.Value[tls.Config]) {
	current := func(*tls.ClientHelloInfo) (*tls.Config, error) { return config.Get(), nil }
	for i, listener := range listeners {
		listeners[i] = tls.NewListener(listener, &tls.Config{GetConfigForClient: current})
	}
}

// tlsConfig builds the configuration from the texts of the PEM files: the certificate,
// its key and, with --tls-client-ca, the clients' authorities.
func (f accessFlags) tlsConfig(pems []string) (*tls.Config, error) {
	certificate, err := tls.X509KeyPair([]byte(pems[0]), []byte(pems[1]))
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	if f.TLSClientCA == "" {
		return config, nil
	}
	config.ClientCAs = x509.NewCertPool()
	if !config.ClientCAs.AppendCertsFromPEM([]byte(pems[2])) {
		return nil, fmt.Errorf("%s holds no certificate", f.TLSClientCA)
	}
	config.ClientAuth = tls.RequireAndVerifyClientCert
	if f.TLSClientAuth == "optional" {
		config.ClientAuth = tls.VerifyClientCertIfGiven
	}
	return config, nil
}

func (f accessFlags) warnIfOpen(log *slog.Logger, address net.Addr) {
	tcp, isTCP := address.(*net.TCPAddr)
	beyondLoopback := isTCP && !tcp.IP.IsLoopback()
	if beyondLoopback && f.AccessFile == "" {
		log.Warn("listening beyond loopback without --access-file: anyone who can connect may change and delete every schema")
	}
}
