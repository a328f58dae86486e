package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/iceberg"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// catalogLogin is the flags that lead into an Iceberg catalog. The registry's login is never sent there.
type catalogLogin struct {
	Warehouse string `placeholder:"NAME" help:"The warehouse, if the catalog has several."`
	Token     string `placeholder:"TOKEN" help:"A bearer token. Prefer the variable or the file."`
	TokenFile string `placeholder:"FILE" help:"A file that holds the token."`

	OAuthClientID         string `name:"oauth-client-id" placeholder:"ID" help:"The client for OAuth client credentials."`
	OAuthClientSecret     string `name:"oauth-client-secret" placeholder:"SECRET" help:"Its secret. Prefer the variable or the file."`
	OAuthClientSecretFile string `name:"oauth-client-secret-file" placeholder:"FILE" help:"A file that holds the secret."`
	OAuthTokenURL         string `name:"oauth-token-url" placeholder:"URL" help:"Where to get tokens; by default from the catalog itself."`
	OAuthScope            string `name:"oauth-scope" placeholder:"SCOPES" help:"The scopes to ask for, separated by spaces."`

	CACert string `name:"ca-cert" placeholder:"FILE" help:"PEM file of the authority that signed the catalog's certificate."`
}

// connect reads the secrets' files anew, so that a long run picks up a token that was replaced.
func (l catalogLogin) connect(ctx context.Context, url string, timeout time.Duration) (*iceberg.Catalog, error) {
	token, err := secretFrom("--catalog-token", l.Token, l.TokenFile)
	if err != nil {
		return nil, err
	}
	secret, err := secretFrom("--catalog-oauth-client-secret", l.OAuthClientSecret, l.OAuthClientSecretFile)
	if err != nil {
		return nil, err
	}
	return iceberg.Connect(ctx, iceberg.Options{
		URL:       url,
		Warehouse: l.Warehouse,
		Token:     token,
		OAuth:     client.OAuth{TokenURL: l.OAuthTokenURL, ClientID: l.OAuthClientID, ClientSecret: secret, Scope: l.OAuthScope},
		CAFile:    l.CACert,
		Timeout:   timeout,
	})
}

// secretFrom gives a flag's secret, or that in the file of the flag whose name goes on with -file.
func secretFrom(flag, secret, file string) (string, error) {
	if file == "" {
		return strings.TrimSpace(secret), nil
	}
	if secret != "" {
		return "", fmt.Errorf("%s and %[1]s-file are both set; give one, and check the REGISTRY_CATALOG_ variables", flag)
	}
	text, _, err := textfile.Read(file)
	if err != nil {
		return "", fmt.Errorf("cannot read %s-file: %w", flag, err)
	}
	secret = strings.TrimSpace(text)
	if secret == "" || strings.ContainsAny(secret, "\r\n") {
		return "", fmt.Errorf("%s must hold the secret alone, on one line", file)
	}
	return secret, nil
}
