package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// returnPage is the file of the web page that a provider sends people back to.
const returnPage = "ui/sso.html"

// signInConfig describes the web page as a client of an issuer.
type signInConfig struct {
	ClientID string `yaml:"clientId"`
	// ClientSecretFile is empty for a public client. The secret has a file of its own,
	// because the access file holds only hashes.
	ClientSecretFile string `yaml:"clientSecretFile"`
	RedirectURL      string `yaml:"redirectUrl"`
	// Scopes are asked for beside "openid".
	Scopes []string `yaml:"scopes"`
}

func (c *signInConfig) validate() error {
	if c.ClientID == "" {
		return errors.New("signIn needs the clientId that the issuer knows the registry by")
	}
	if !isWebAddress(c.RedirectURL) || !strings.HasSuffix(c.RedirectURL, "/"+returnPage) {
		return fmt.Errorf("signIn needs a redirectUrl such as https://registry.example.com/%s, with the registry's address as browsers have it",
			returnPage)
	}
	_, err := c.secret()
	return err
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
}

// registryURL is the registry's address by the redirect URL, spelt as a browser spells it.
func (c *signInConfig) registryURL() string {
	address, _ := url.Parse(strings.TrimSuffix(c.RedirectURL, returnPage)) // The file has been validated.
	defaultPort := ":80"
	if address.Scheme == "https" {
		defaultPort = ":443"
	}
	address.Host = strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
	return address.String()
}

// secret reads the client's secret. It does so for each sign-in, so a new one needs no reload.
func (c *signInConfig) secret() (string, error) {
	if c.ClientSecretFile == "" {
		return "", nil
	}
	text, _, err := textfile.Read(c.ClientSecretFile)
	secret := strings.TrimSpace(text)
	if err != nil || secret == "" {
		// The error would quote the path, which may be a misplaced secret.
		return "", errors.New("the clientSecretFile of signIn is missing, empty or unreadable; give the path of a file with the secret as text")
	}
	return secret, nil
}

// withIssuerTimeout has the OIDC and OAuth libraries give up on an issuer that hangs.
func withIssuerTimeout(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout})
}

// client is the page's OAuth client at the issuer, without its secret.
func (i *issuer) client(ctx context.Context) (*oauth2.Config, error) {
	endpoint, err := i.discover(ctx)
	if err != nil {
		return nil, err
	}
	config := i.config.SignIn
	scopes := append([]string{oidc.ScopeOpenID}, config.Scopes...)
	slices.Sort(scopes)
	return &oauth2.Config{ClientID: config.ClientID, Endpoint: endpoint, RedirectURL: config.RedirectURL, Scopes: slices.Compact(scopes)}, nil
}

// discover finds the issuer's endpoints, once for each reading of the access file.
func (i *issuer) discover(ctx context.Context) (oauth2.Endpoint, error) {
	if known := i.endpoint.Load(); known != nil {
		return *known, nil
	}
	provider, err := oidc.NewProvider(withIssuerTimeout(ctx), i.config.Issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return oauth2.Endpoint{}, wrongIssuer(mismatch.Provided, mismatch.Discovered)
	}
	if err != nil {
		return oauth2.Endpoint{}, fmt.Errorf("discovery failed: %w", err)
	}
	endpoint := provider.Endpoint()
	if !isWebAddress(endpoint.AuthURL) || !isWebAddress(endpoint.TokenURL) {
		return oauth2.Endpoint{}, errors.New("the discovery document lacks an authorization_endpoint or a token_endpoint, so remove signIn")
	}
	i.endpoint.Store(&endpoint)
	return endpoint, nil
}

// redeem exchanges a code for an ID token. The other tokens of the answer are dropped.
func (i *issuer) redeem(ctx context.Context, code, verifier string) (string, error) {
	client, err := i.client(ctx)
	if err != nil {
		return "", err
	}
	client.ClientSecret, err = i.config.SignIn.secret()
	if err != nil {
		return "", err
	}
	if client.ClientSecret == "" {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	tokens, err := client.Exchange(withIssuerTimeout(ctx), code, oauth2.VerifierOption(verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return "", describeRefusal(refusal)
	}
	if err != nil {
		return "", err
	}
	raw, _ := tokens.Extra("id_token").(string)
	if raw == "" {
		return "", errors.New("the token endpoint sent no ID token; allow the client the scope openid")
	}
	return raw, nil
}

// describeRefusal leaves out the body of a token endpoint's refusal, which may repeat the request.
func describeRefusal(refusal *oauth2.RetrieveError) error {
	if refusal.ErrorCode == "" || refusal.Response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("the token endpoint answered %s", refusal.Response.Status)
	}
	next := "Check clientId and clientSecretFile in the registry's access file."
	if refusal.ErrorCode == "invalid_grant" {
		next = "The code is too old or has been used, so sign in again."
	}
	return errcode.Unauthenticated.Errorf("The provider refuses the registry's request with %.80q. %s", refusal.ErrorCode, next)
}
