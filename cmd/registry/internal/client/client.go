// Package client talks to a Confluent-compatible registry, ours or another.
//
// It is only the transport: address, credentials, TLS, waiting out a 429, and
// the error envelope. Callers name the route and the wire shapes. A refusal is
// an *errcode.Error, so errors.Is(err, errcode.SubjectNotFound) works.
package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

const (
	maxAttempts  = 10
	firstBackoff = 100 * time.Millisecond
	longestWait  = 30 * time.Second
	maxErrorBody = 4 << 20
)

// Options says where a registry is and how to log in.
type Options struct {
	// URL may end in /contexts/{context}, and may hold a user and password.
	URL            string
	User, Password string
	// Token is a bearer token, used in place of a user.
	Token string
	// CAFile, CertFile and KeyFile are PEM files.
	CAFile, CertFile, KeyFile string
	// Timeout bounds the wait for an answer to begin; 2 minutes by default.
	Timeout time.Duration
	// OnStale, if set, is told of each answer from a node that has lost its
	// cluster's database.
	OnStale func()
}

// Client is a connection to one registry. It is safe for concurrent use.
type Client struct {
	base    string
	options Options
	http    *http.Client
	// fresh refuses stale answers.
	fresh bool
}

// New checks the options and makes a client. It sends nothing yet.
func New(o Options) (*Client, error) {
	if !strings.Contains(o.URL, "://") {
		o.URL = "http://" + o.URL
	}
	base, err := url.Parse(o.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the registry's URL is malformed; write it like http://127.0.0.1:8081")
	}
	if o.User == "" && base.User != nil {
		o.User = base.User.Username()
		o.Password, _ = base.User.Password()
	}
	base.User, base.RawQuery, base.Fragment = nil, "", ""
	tlsConfig, err := loadTLS(o)
	if err != nil {
		return nil, err
	}
	return &Client{base: strings.TrimRight(base.String(), "/"), options: o, http: &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext,
		TLSClientConfig: tlsConfig, TLSHandshakeTimeout: dialer.Timeout,
		ResponseHeaderTimeout: cmp.Or(o.Timeout, 2*time.Minute), MaxIdleConnsPerHost: 32,
	}}}, nil
}

// URL is the registry's address, without credentials.
func (c *Client) URL() string { return c.base }

// Fresh is a client like c for which a stale answer is [errcode.Unavailable].
func (c *Client) Fresh() *Client {
	fresh := *c
	fresh.fresh = true
	return &fresh
}

// Path joins segments into a path, escaping each, so a subject may hold anything.
func Path(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		if segment == "." || segment == ".." { // Proxies would resolve these.
			path.WriteString("/" + strings.Repeat("%2E", len(segment)))
		} else {
			path.WriteString("/" + url.PathEscape(segment))
		}
	}
	return path.String()
}

// Get reads the JSON at a path, which may end in a query.
func Get[A any](ctx context.Context, c *Client, path string) (A, error) {
	return call[A](ctx, c, http.MethodGet, path, nil)
}

// Delete deletes what is at a path and reads the answer, if there is one.
func Delete[A any](ctx context.Context, c *Client, path string) (A, error) {
	return call[A](ctx, c, http.MethodDelete, path, nil)
}

// Send sends a JSON body and reads the answer, if there is one.
func Send[A, B any](ctx context.Context, c *Client, method, path string, body B) (answer A, err error) {
	encoded, err := api.Marshal(body)
	if err != nil {
		return answer, err
	}
	return call[A](ctx, c, method, path, encoded)
}

func call[A any](ctx context.Context, c *Client, method, path string, body []byte) (answer A, err error) {
	response, err := c.Open(ctx, method, path, body)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusNoContent {
		err = api.Unmarshal(data, &answer)
	}
	if err != nil {
		return answer, fmt.Errorf("the answer of %s to %s %s cannot be read (%w); check that the URL is a schema registry's", c.base, method, path, err)
	}
	return answer, nil
}

// Open sends a request and returns a successful response, whose body the caller
// reads and closes. A 429 means that nothing was done, so it waits and repeats.
func (c *Client) Open(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := c.once(ctx, method, path, body)
		switch stale := err == nil && response.Header.Get(api.StaleHeader) != ""; {
		case stale && c.fresh:
			_ = response.Body.Close()
			return nil, errcode.Unavailable.Errorf("%s has lost its cluster's database, so its answers may be out of date; try again when /health/ready says \"ready\"", c.base)
		case stale && c.options.OnStale != nil:
			c.options.OnStale()
		}
		if err != nil || response.StatusCode < http.StatusMultipleChoices {
			return response, err
		}
		if err := c.refusal(response); response.StatusCode != http.StatusTooManyRequests || attempt == maxAttempts {
			return nil, err
		}
		wait := firstBackoff << (attempt - 1)
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
			wait = max(wait, time.Duration(seconds)*time.Second)
		}
		select {
		case <-time.After(min(wait, longestWait)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) once(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "registry")
	request.Header.Set("Confluent-Accept-Unknown-Properties", "true")
	if body != nil {
		request.Header.Set("Content-Type", api.MediaType)
	}
	if c.options.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.Token)
	} else if c.options.User != "" {
		request.SetBasicAuth(c.options.User, c.options.Password)
	}
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok && ctx.Err() == nil {
		return nil, fmt.Errorf("no answer from the registry at %s (%w); check the URL and that it is running", c.base, failure.Err)
	}
	return response, err
}

// refusal reads and closes an unsuccessful response. Without an envelope, as
// from a proxy, the status stands for the code.
func (c *Client) refusal(response *http.Response) error {
	defer response.Body.Close()
	var failure errcode.Error
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	if api.Unmarshal(data, &failure) != nil || failure.Code == 0 {
		return errcode.Code(response.StatusCode).Errorf("%s answered %s; check that the URL is a schema registry's", c.base, response.Status)
	}
	return &failure
}
