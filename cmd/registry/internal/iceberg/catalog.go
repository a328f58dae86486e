// Package iceberg reads and changes tables in an Iceberg REST catalog. It has the few calls
// that keep a table's columns in step with a subject. Package table decides what to change.
package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
)

const (
	defaultTimeout = 2 * time.Minute
	// maxAnswerBytes bounds a table's metadata, which grows with each schema that the table has had.
	maxAnswerBytes = 128 << 20
)

// Options says where a catalog is and how to log in.
type Options struct {
	// URL is the address in front of /v1.
	URL string
	// Warehouse picks one of the catalog's warehouses, if it has several.
	Warehouse string
	// Token is a bearer token. OAuth, unless it is zero, gets one instead. Its token URL is the
	// catalog's own by default.
	Token  string
	OAuth  client.OAuth
	CAFile string
	// Timeout bounds each request.
	Timeout time.Duration
}

// Catalog is a connection to one warehouse of a catalog.
type Catalog struct {
	options Options
	http    *client.Client
	// root is the path in front of /namespaces, and separator joins the levels of a namespace
	// in a path. Both are escaped, and come from the catalog's configuration.
	root, separator string
}

// Connect asks a catalog for its configuration.
func Connect(ctx context.Context, o Options) (*Catalog, error) {
	o.URL = strings.TrimSuffix(strings.TrimRight(o.URL, "/"), "/v1")
	if !strings.Contains(o.URL, "://") {
		// Taking it for HTTP could send the login in the clear.
		return nil, errors.New("the catalog's URL lacks its scheme; write it like https://catalog.example.com")
	}
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	if o.OAuth != (client.OAuth{}) && o.OAuth.TokenURL == "" {
		o.OAuth.TokenURL = o.URL + "/v1/oauth/tokens"
		o.OAuth.Scope = cmp.Or(o.OAuth.Scope, "catalog")
	}
	connection, err := client.New(client.Options{
		Service: "catalog",
		URL:     o.URL,
		Token:   o.Token,
		OAuth:   o.OAuth,
		CAFile:  o.CAFile,
		Timeout: o.Timeout,
	})
	if err != nil {
		return nil, err
	}
	c := &Catalog{options: o, http: connection}
	if err := c.configure(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the catalog's connections.
func (c *Catalog) Close() { c.http.Close() }

// configuration is the answer of /v1/config. It may also name another address for the catalog or
// its tokens. Those are not followed, since the login would go along.
type configuration struct {
	Defaults  map[string]string `json:"defaults"`
	Overrides map[string]string `json:"overrides"`
}

func (c *Catalog) configure(ctx context.Context) error {
	path := "/v1/config"
	if c.options.Warehouse != "" {
		path += "?warehouse=" + escape(c.options.Warehouse)
	}
	const doing = "giving its configuration"
	answer, err := c.call(ctx, doing, http.MethodGet, path, nil)
	if status := statusOf(err); status == http.StatusBadRequest || status == http.StatusNotFound {
		return fmt.Errorf("%w; check --catalog and --catalog-warehouse", err)
	}
	if err != nil {
		return err
	}
	var config configuration
	if json.Unmarshal(answer, &config) != nil || config.Defaults == nil && config.Overrides == nil {
		return fmt.Errorf("%s does not answer as an Iceberg REST catalog does; give the address in front of /v1/config", c.http.URL())
	}
	setting := func(key string) string { return cmp.Or(config.Overrides[key], config.Defaults[key]) }
	c.root = strings.TrimRight("/v1/"+strings.Trim(setting("prefix"), "/"), "/")
	c.separator = cmp.Or(setting("namespace-separator"), "%1F")
	return nil
}

// escape makes a name one segment of a path. Iceberg's Java code would read a bare + as a space.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

// call sends a request, and returns the body of a successful answer. doing says what the catalog
// was asked for, in the form "loading the table".
func (c *Catalog) call(ctx context.Context, doing, method, path string, body []byte) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	status, answer, err := c.exchange(limited, method, path, body)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && limited.Err() != nil:
		return nil, &noAnswer{fmt.Sprintf("no answer from the catalog at %s within %v; try again, or raise --timeout",
			c.http.URL(), c.options.Timeout)}
	case err != nil:
		return nil, &noAnswer{c.withoutSecrets(err.Error())}
	case len(answer) > maxAnswerBytes:
		return nil, fmt.Errorf("the catalog at %s answered with over %d MiB while %s", c.http.URL(), maxAnswerBytes>>20, doing)
	case status >= http.StatusMultipleChoices:
		return nil, c.readRefusal(doing, status, answer)
	}
	return answer, nil
}

func (c *Catalog) exchange(ctx context.Context, method, path string, body []byte) (status int, answer []byte, err error) {
	response, err := c.http.Exchange(ctx, method, path, body)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if err != nil {
		return 0, nil, fmt.Errorf("the answer of the catalog at %s broke off (%w)", c.http.URL(), err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		// An error may quote the request, with a token that only the client knows.
		_, token, _ := strings.Cut(response.Request.Header.Get("Authorization"), " ")
		answer = []byte(hide(string(answer), token))
	}
	return response.StatusCode, answer, nil
}

// withoutSecrets hides the login in a text that quotes another server.
func (c *Catalog) withoutSecrets(text string) string {
	secret := c.options.OAuth.ClientSecret
	return hide(text, c.options.Token, secret, url.QueryEscape(secret))
}

func hide(text string, secrets ...string) string {
	for _, secret := range slices.DeleteFunc(secrets, func(s string) bool { return s == "" }) {
		text = strings.ReplaceAll(text, secret, "xxxxx")
	}
	return text
}
