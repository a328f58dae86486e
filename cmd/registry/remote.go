package main

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

const defaultURL = "http://127.0.0.1:8081"

// longestPoll is how long one request of --follow waits for a change.
const longestPoll = 30 * time.Second

// remote is the flags of every command that talks to a registry.
type remote struct {
	URL   string `placeholder:"URL" help:"The registry's address (default: http://127.0.0.1:8081)."`
	login `embed:""`

	// warnings is the standard error.
	warnings io.Writer
}

// login is the flags for credentials, TLS and the timeout. migrate has them twice, once
// for its source.
type login struct {
	User       string        `placeholder:"NAME" help:"User or API key for HTTP Basic."`
	Password   string        `placeholder:"SECRET" help:"Its password. Prefer the variable, which other users cannot see."`
	Token      string        `placeholder:"TOKEN" help:"Bearer token, in place of a user."`
	CACert     string        `name:"ca-cert" placeholder:"FILE" help:"PEM file of the authority that signed the registry's certificate."`
	ClientCert string        `placeholder:"FILE" help:"PEM file of a client certificate."`
	ClientKey  string        `placeholder:"FILE" help:"PEM file of its key."`
	Timeout    time.Duration `default:"2m" help:"How long to wait for an answer."`

	OAuthTokenURL     string `name:"oauth-token-url" placeholder:"URL" help:"Where to get and renew bearer tokens with OAuth client credentials."`
	OAuthClientID     string `name:"oauth-client-id" placeholder:"ID" help:"The OAuth client."`
	OAuthClientSecret string `name:"oauth-client-secret" placeholder:"SECRET" help:"Its secret. Prefer the variable."`
	OAuthScope        string `name:"oauth-scope" placeholder:"SCOPES" help:"The scopes to ask for, separated by spaces."`
	LogicalCluster    string `placeholder:"ID" help:"Confluent Cloud's id of the registry (lsrc-...), for a token."`
	IdentityPool      string `placeholder:"ID" help:"Confluent Cloud's identity pool (pool-...), for a token."`
}

// pastFlag is the flag of the commands that can read an earlier state.
type pastFlag struct {
	AsOf string `placeholder:"REVISION|TIME" help:"Answer as of a revision or an RFC 3339 time."`
}

// AfterApply is called by [parse] once the flags are read.
func (r *remote) AfterApply(std streams) error {
	r.warnings = std.err
	return nil
}

func (r *remote) address() string { return cmp.Or(r.URL, defaultURL) }

// pollWait is how long a request may wait for a change. The answer must come before --timeout.
func (r *remote) pollWait() time.Duration { return min(longestPoll, max(r.Timeout/2, time.Second)) }

// connect makes a client that prints a warning at the first stale answer.
func (r *remote) connect() (*client.Client, error) {
	options := r.options(r.address())
	options.OnStale = sync.OnceFunc(func() {
		fmt.Fprintln(r.warnings, "warning: this node has lost its cluster's database, so its answers may lack the latest changes")
	})
	return client.New(options)
}

// connectToRemove is [remote.connect] for a command that may delete versions. Unless it is
// forced, the registry stops at one that is in use.
func (r *remote) connectToRemove(force bool) (*client.Client, error) {
	registry, err := r.connect()
	if err != nil || force {
		return registry, err
	}
	return registry.CheckingUse(r.warn), nil
}

// warn prints a warning that came with an answer.
func (r *remote) warn(id, message string) {
	fmt.Fprintf(r.warnings, "warning: %s: %s\n", terminal.Line(id), terminal.Line(message))
}

func (l login) options(url string) client.Options {
	return client.Options{
		URL:      url,
		User:     l.User,
		Password: l.Password,
		Token:    l.Token,
		CAFile:   l.CACert,
		CertFile: l.ClientCert,
		KeyFile:  l.ClientKey,
		Timeout:  l.Timeout,
		OAuth: client.OAuth{
			TokenURL:     l.OAuthTokenURL,
			ClientID:     l.OAuthClientID,
			ClientSecret: l.OAuthClientSecret,
			Scope:        l.OAuthScope,
		},
		LogicalCluster: l.LogicalCluster,
		IdentityPool:   l.IdentityPool,
	}
}
