package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"testing"
)

// Client sends plain requests to a registry.
type Client struct {
	// URL has no trailing slash.
	URL string
	// Header is added to every request. A key without values removes a default header.
	Header http.Header
	// HTTP replaces the default client, for example to trust a test's certificate.
	HTTP *http.Client
}

var defaultHTTP = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 128}}

// Answer is a whole HTTP response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// String gives the status and the body.
func (a Answer) String() string { return fmt.Sprintf("%d %s", a.Status, bytes.TrimSpace(a.Body)) }

// Send makes one request. A body is sent as JSON unless it is nil or a []byte.
// The error is for a request that got no answer.
func (c Client) Send(method, path string, body any) (Answer, error) {
	payload, verbatim := body.([]byte)
	if body != nil && !verbatim {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return Answer{}, err
		}
	}
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(payload))
	if err != nil {
		return Answer{}, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	}
	maps.Copy(request.Header, c.Header)
	response, err := cmp.Or(c.HTTP, defaultHTTP).Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: text}, err
}

// Call makes a request that has to succeed, and decodes the answer into result unless that is nil.
func (c Client) Call(t testing.TB, method, path string, body, result any) {
	t.Helper()
	answer, err := c.Send(method, path, body)
	if err != nil {
		t.Fatal(err)
	}
	if answer.Status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %v", method, path, answer)
	}
	if result != nil {
		if err := json.Unmarshal(answer.Body, result); err != nil {
			t.Fatalf("%s %s: %v in %v", method, path, err, answer)
		}
	}
}

// Schema is the body of a registration or a lookup.
type Schema struct {
	Type       string          `json:"schemaType,omitempty"`
	Text       string          `json:"schema"`
	References []Reference     `json:"references,omitempty"`
	Metadata   json.RawMessage `json:"metadata,omitempty"`
	RuleSet    json.RawMessage `json:"ruleSet,omitempty"`
}

// Reference ties a name in a schema's text to a version of another subject.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Version is a registered schema.
type Version struct {
	Schema
	ID     int    `json:"id"`
	GUID   string `json:"guid"`
	Number int    `json:"version"`
}

// SubjectPath returns the route of a subject.
func SubjectPath(subject string) string { return "/subjects/" + url.PathEscape(subject) }

// Register adds a schema that the subject has to accept.
func (c Client) Register(t testing.TB, subject string, schema Schema) (version Version) {
	t.Helper()
	c.Call(t, http.MethodPost, SubjectPath(subject)+"/versions", schema, &version)
	return version
}

// Latest returns the last version of a subject that has to exist.
func (c Client) Latest(t testing.TB, subject string) (version Version) {
	t.Helper()
	c.Call(t, http.MethodGet, SubjectPath(subject)+"/versions/latest", nil, &version)
	return version
}
