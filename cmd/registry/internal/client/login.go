package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// OAuth is a login by OAuth's client credentials grant.
type OAuth struct {
	TokenURL, ClientID, ClientSecret string
	// Scope is a list that spaces separate. It may be empty.
	Scope string
}

// authorize adds the login to a request. It returns the OAuth token that it used, if any.
func (c *Client) authorize(request *http.Request) (*oauth2.Token, error) {
	o := c.options
	if o.LogicalCluster != "" {
		request.Header.Set("Target-Sr-Cluster", o.LogicalCluster)
	}
	if o.IdentityPool != "" {
		request.Header.Set("Confluent-Identity-Pool-Id", o.IdentityPool)
	}
	switch {
	case c.tokens != nil:
		token, err := c.tokens.get(request.Context())
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token.AccessToken)
		return token, nil
	case o.Token != "":
		request.Header.Set("Authorization", "Bearer "+o.Token)
	case o.User != "":
		request.SetBasicAuth(o.User, o.Password)
	}
	return nil, nil
}

// tokenCache holds an OAuth token until it expires or a registry refuses it. The cache of
// package oauth2 can be told neither of a refusal nor of a cancelled request.
type tokenCache struct {
	config clientcredentials.Config
	http   *http.Client

	mu      sync.Mutex // held during a renewal, so that parallel requests share one
	current *oauth2.Token
}

func newTokenCache(o Options, transport *http.Transport, timeout time.Duration) (*tokenCache, error) {
	login := o.OAuth
	_, isURL := parseURL(login.TokenURL)
	switch {
	case login.TokenURL == "" || login.ClientID == "" || login.ClientSecret == "":
		return nil, errors.New("OAuth needs a token URL, a client id and a client secret; give all three")
	case !isURL || !strings.Contains(login.TokenURL, "://"):
		return nil, errors.New("the OAuth token URL is malformed; write it like https://login.example.com/oauth2/token")
	case o.Token != "" || o.User != "":
		return nil, errors.New("OAuth replaces a user or a token; give only one login, and check the REGISTRY_ variables")
	}

	// The issuer may be public although the registry has a private authority, or the reverse.
	config, err := o.tlsFiles().LoadWithSystemRoots()
	if err != nil {
		return nil, err
	}
	transport = transport.Clone()
	transport.TLSClientConfig = config
	return &tokenCache{
		config: clientcredentials.Config{
			TokenURL:     login.TokenURL,
			ClientID:     login.ClientID,
			ClientSecret: login.ClientSecret,
			Scopes:       strings.Fields(login.Scope),
		},
		http: &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: checkRedirect(o.hasLogin())},
	}, nil
}

// get returns the current token, which it renews shortly before it expires.
func (t *tokenCache) get(ctx context.Context) (*oauth2.Token, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current.Valid() {
		return t.current, nil
	}
	token, err := t.config.Token(context.WithValue(ctx, oauth2.HTTPClient, t.http))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		// The error may quote a whole web page, so it is cut.
		return nil, fmt.Errorf("no OAuth token from %s (%.300s); check the token URL, the client id, its secret and the scope",
			t.config.TokenURL, err.Error())
	}
	t.current = token
	return token, nil
}

// discard forgets a token that was refused, unless it has been replaced already.
func (t *tokenCache) discard(refused *oauth2.Token) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current == refused {
		t.current = nil
	}
}
