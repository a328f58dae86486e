// Package client talks to a Confluent-compatible registry, ours or another.
//
// A [Client] has a method for each route that the commands use, so no command
// builds a path. Only a migration's reads use [Get] directly, since they page and retry
// in ways of their own. Routes under /ext/v1 exist only in our registry, and their
// methods say so. The client handles credentials, TLS and redirects, and retries after a 429.
//
// An error answer becomes an [*errcode.Error], so errors.Is(err, errcode.SubjectNotFound) works.
package client

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/tlsfiles"
)

const (
	defaultTimeout = 2 * time.Minute
	// connectTimeout limits the TCP connection and, separately, the TLS handshake.
	connectTimeout = 10 * time.Second
	// idleConnections is enough for the parallel reads of a migration.
	idleConnections = 32
)

// Options says where a registry is and how to log in.
type Options struct {
	// URL may end in /contexts/{context}, and may hold a user and password.
	URL            string
	User, Password string
	// Token is a bearer token, used in place of a user.
	Token string
	// OAuth, unless it is zero, gets bearer tokens and renews them.
	OAuth OAuth
	// LogicalCluster and IdentityPool go into the headers that Confluent Cloud needs beside a token.
	LogicalCluster, IdentityPool string
	// CAFile, CertFile and KeyFile are PEM files.
	CAFile, CertFile, KeyFile string
	// Timeout bounds the wait for an answer to begin; 2 minutes by default.
	Timeout time.Duration
	// OnStale, if set, is called for each stale answer: one from a node that has lost
	// its cluster's database.
	OnStale func()
	// Service, such as "catalog", is set if the other end is no registry. Such a client lends its
	// login, TLS and redirects to another API through [Client.Exchange], and sends plain JSON.
	Service string
}

// service names the other end in an error.
func (o Options) service() string { return cmp.Or(o.Service, "registry") }

func (o Options) tlsFiles() tlsfiles.Files {
	return tlsfiles.Files{CA: o.CAFile, Cert: o.CertFile, Key: o.KeyFile}
}

// Client is a connection to one registry. It is safe for concurrent use.
type Client struct {
	base    string
	options Options
	http    *http.Client
	// tokens is nil without OAuth.
	tokens *tokenCache
	// refusesStale is set by [Client.Fresh].
	refusesStale bool
	// checksUse and onWarning are set by [Client.CheckingUse].
	checksUse bool
	onWarning func(id, message string)
}

// New checks the options and makes a client. It sends nothing yet.
func New(o Options) (*Client, error) {
	base, ok := parseURL(o.URL)
	if !ok {
		// The message leaves out the URL, which may hold a password.
		return nil, fmt.Errorf("the %s's URL is malformed; write it like http://127.0.0.1:8081", o.service())
	}
	if o.User == "" && base.User != nil {
		o.User = base.User.Username()
		o.Password, _ = base.User.Password()
	}
	base.User = nil
	base.RawQuery = ""
	base.Fragment = ""

	tlsConfig, err := o.tlsFiles().Load()
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: connectTimeout}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dialer.DialContext,
		TLSClientConfig:       tlsConfig,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: cmp.Or(o.Timeout, defaultTimeout),
		MaxIdleConnsPerHost:   idleConnections,
	}
	var tokens *tokenCache
	if o.OAuth != (OAuth{}) {
		tokens, err = newTokenCache(o, transport, transport.ResponseHeaderTimeout)
		if err != nil {
			return nil, err
		}
	}
	return &Client{
		base:    strings.TrimRight(base.String(), "/"),
		options: o,
		http:    &http.Client{Transport: transport, CheckRedirect: checkRedirect(o.hasLogin())},
		tokens:  tokens,
	}, nil
}

// parseURL reads an HTTP or HTTPS address. One without a scheme is HTTP.
func parseURL(text string) (*url.URL, bool) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	isHTTP := address.Scheme == "http" || address.Scheme == "https"
	return address, isHTTP && address.Host != ""
}

// URL is the registry's address, without credentials.
func (c *Client) URL() string { return c.base }

// Close ends the connections that wait for another request.
func (c *Client) Close() {
	c.http.CloseIdleConnections()
	if c.tokens != nil {
		c.tokens.http.CloseIdleConnections()
	}
}

// Fresh returns a copy of the client that turns a stale answer into [errcode.Unavailable].
func (c *Client) Fresh() *Client {
	fresh := *c
	fresh.refusesStale = true
	return &fresh
}
