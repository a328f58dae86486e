package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

const (
	// A request that gets a 429 is sent up to maxAttempts times. The wait between two
	// attempts doubles from firstBackoff up to longestBackoff.
	maxAttempts    = 10
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 30 * time.Second

	maxErrorBytes = 4 << 20
)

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
		return answer, fmt.Errorf("the answer of %s to %s %s cannot be read (%w); check that the URL is a schema registry's",
			c.base, method, path, err)
	}
	return answer, nil
}

// Open sends a request and returns a successful response, whose body the caller
// reads and closes. A 429 means that nothing was done, so even a write is retried.
func (c *Client) Open(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := c.Exchange(ctx, method, path, body)
		if err != nil {
			return nil, err
		}
		if err := c.checkStale(response); err != nil {
			_ = response.Body.Close()
			return nil, err
		}
		if response.StatusCode < http.StatusMultipleChoices {
			c.reportWarnings(response)
			return response, nil
		}
		err = c.readError(response)
		if response.StatusCode != http.StatusTooManyRequests || attempt == maxAttempts {
			return nil, err
		}
		select {
		case <-time.After(backoff(attempt, response)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Exchange sends a request and returns its response, whatever the status. It repeats the request once
// if its OAuth token is refused. A token may be revoked, or expire sooner than its issuer said.
func (c *Client) Exchange(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	response, err := c.sendOnce(ctx, method, path, body)
	if err != nil || c.tokens == nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	_ = response.Body.Close()
	return c.sendOnce(ctx, method, path, body)
}

func (c *Client) sendOnce(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", api.OwnUserAgent)
	request.Header.Set("Confluent-Accept-Unknown-Properties", "true")
	if c.checksUse {
		request.Header.Set(api.CheckUseHeader, "true")
	}
	if body != nil {
		request.Header.Set("Content-Type", c.mediaType())
	}
	token, err := c.authorize(request)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if token != nil && err == nil && response.StatusCode == http.StatusUnauthorized {
		c.tokens.discard(token)
	}
	if redirect, ok := errors.AsType[*redirectError](err); ok {
		return nil, redirect
	}
	if failure, ok := errors.AsType[*url.Error](err); ok && ctx.Err() == nil {
		return nil, fmt.Errorf("no answer from the %s at %s (%w); check the URL and that it is running",
			c.options.service(), c.base, failure.Err)
	}
	return response, err
}

func (c *Client) mediaType() string {
	if c.options.Service != "" {
		return "application/json"
	}
	return api.MediaType
}

// checkStale refuses a stale answer if the client is [Client.Fresh], and otherwise
// reports it to [Options.OnStale].
func (c *Client) checkStale(response *http.Response) error {
	if response.Header.Get(api.StaleHeader) == "" {
		return nil
	}
	if c.refusesStale {
		return errcode.Unavailable.Errorf("%s has lost its cluster's database, so its answers may be out of date; "+
			"try again when `registry health` says that it is ready", c.base)
	}
	if c.options.OnStale != nil {
		c.options.OnStale()
	}
	return nil
}

// readError reads and closes an unsuccessful response. If the body is not a
// registry's error, as when a proxy answers, the HTTP status serves as the code.
func (c *Client) readError(response *http.Response) error {
	defer response.Body.Close()
	var failure errcode.Error
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if api.Unmarshal(data, &failure) != nil || failure.Code == 0 {
		code := errcode.Code(response.StatusCode)
		return code.Errorf("%s answered %s; check that the URL is a schema registry's", c.base, response.Status)
	}
	return c.reword(failure)
}

// NotFound reports whether an error is an answer with the status 404.
func NotFound(err error) bool { return errcode.Of(err).Status() == http.StatusNotFound }

// backoff is how long to wait after an attempt that got a 429. Retry-After can lengthen it.
func backoff(attempt int, response *http.Response) time.Duration {
	wait := firstBackoff << (attempt - 1)
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
		wait = max(wait, time.Duration(seconds)*time.Second)
	}
	return min(wait, longestBackoff)
}

// write sends a JSON body to a route whose answer does not matter.
func write[B any](ctx context.Context, c *Client, method, path string, body B) error {
	_, err := Send[struct{}](ctx, c, method, path, body)
	return err
}

// remove sends a DELETE and ignores the answer, whose shape differs between registries.
func (c *Client) remove(ctx context.Context, path string) error {
	response, err := c.Open(ctx, http.MethodDelete, path, nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
