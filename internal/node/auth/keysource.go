package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	issuerTimeout  = 5 * time.Second
	maxKeySetBytes = 4 << 20
)

// keySource says where an issuer's keys come from.
type keySource struct {
	issuer string
	// url is that of the key set. If it is empty, OIDC discovery finds it.
	url string
}

// fetch gets the issuer's present keys, and says how long they may be kept. Many requests
// wait for one fetch, so it runs under the context of none of them.
func (s keySource) fetch() (keys []jose.JSONWebKey, lifetime time.Duration, err error) {
	client := &http.Client{Timeout: issuerTimeout}
	url, err := s.locate(client)
	if err != nil {
		return nil, 0, err
	}
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	response, err := client.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, 0, fmt.Errorf("%s answered %s", url, response.Status)
	}
	keys, err = readKeys(io.LimitReader(response.Body, maxKeySetBytes))
	if err != nil {
		return nil, 0, fmt.Errorf("%s is no key set: %w", url, err)
	}
	return keys, lifetimeOf(response.Header), nil
}

// locate returns the URL of the key set.
func (s keySource) locate(client *http.Client) (string, error) {
	if s.url != "" {
		return s.url, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(context.Background(), client), s.issuer)
	if err != nil {
		return "", fmt.Errorf("discovery failed: %w", err)
	}
	var document struct {
		URL string `json:"jwks_uri"`
	}
	if provider.Claims(&document) != nil || document.URL == "" {
		return "", errors.New("the discovery document has no jwks_uri; set oidc.jwksUrl")
	}
	return document.URL, nil
}

// readKeys reads a key set. It skips keys of an unknown kind, as RFC 7517 asks. An empty
// list is a valid answer: the issuer has withdrawn every key.
func readKeys(body io.Reader) ([]jose.JSONWebKey, error) {
	var set struct {
		Keys []jsontext.Value `json:"keys,case:ignore"`
	}
	if err := json.UnmarshalRead(body, &set); err != nil {
		return nil, err
	}
	if set.Keys == nil {
		return nil, errors.New(`it has no list of "keys"`)
	}
	var keys []jose.JSONWebKey
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) == nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// maxAge matches a positive max-age. Many servers send 0 with every answer, and mean nothing by it.
var maxAge = regexp.MustCompile(`(?i)\bmax-age=([1-9]\d{0,8})\b`)

// lifetimeOf is [keyLifetime], or less if the issuer asks for that.
func lifetimeOf(header http.Header) time.Duration {
	match := maxAge.FindStringSubmatch(header.Get("Cache-Control"))
	if match == nil {
		return keyLifetime
	}
	asked, _ := time.ParseDuration(match[1] + "s") // Nine digits always parse.
	return min(asked, keyLifetime)
}
