package webhook

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

const (
	maxWebhooks = 50
	// maxTextBytes bounds each text of a request.
	maxTextBytes = 4 << 10

	// Standard Webhooks gives the form and the sizes of a secret.
	secretPrefix   = "whsec_"
	minSecretBytes = 24
	maxSecretBytes = 64
)

var (
	namePattern  = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	tokenPattern = regexp.MustCompile(`^[!-~]*$`)
)

// Request creates or changes a webhook. What it leaves out stays as it is, or gets its default.
type Request struct {
	URL           string      `json:"url,omitempty"`
	Format        Format      `json:"format,omitempty"`
	Events        []EventType `json:"events,omitempty"`
	SubjectPrefix string      `json:"subjectPrefix,omitempty"`
	Namespace     string      `json:"namespace,omitempty"`
	Paused        *bool       `json:"paused,omitzero"`
	Secret        string      `json:"secret,omitempty"`
	// Token is removed by an empty text, and by a URL with another origin.
	Token *string `json:"token,omitzero"`
	// After has delivery go on after a revision, which skips changes or repeats them.
	After *uint64 `json:"after,omitzero"`
}

// UnmarshalJSONFrom refuses an unknown key, since a misspelt prefix would send every subject's events.
func (r *Request) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type members Request // without this method
	err := json.UnmarshalDecode(decoder, (*members)(r), json.RejectUnknownMembers(true))
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("a webhook has no key %.80q", decoder.StackPointer().LastToken())
	}
	return err
}

// Saved is a webhook as a request has left it.
type Saved struct {
	Webhook
	// Secret is given only once, and only if the registry has made it.
	Secret string `json:"secret,omitempty"`
}

// Set creates or changes a subscription. checkHost may refuse the host of a new URL.
func Set(tx *registry.Tx, name string, request Request, checkHost func(host string) error) (Saved, error) {
	s, err := Get(tx.View, name)
	isNew := errors.Is(err, errcode.WebhookNotFound)
	if isNew {
		s, err = begin(tx, name, request)
	}
	if err != nil {
		return Saved{}, err
	}
	err = cmp.Or(request.checkSizes(), s.setTarget(request, checkHost), s.setMessages(request), s.setStart(tx, request.After))
	if err != nil {
		return Saved{}, err
	}
	store(tx, s)
	saved := Saved{Webhook: s.Webhook}
	if isNew && request.Secret == "" {
		saved.Secret = s.Target.Secret
	}
	return saved, nil
}

// begin makes a subscription with the defaults.
func begin(tx *registry.Tx, name string, request Request) (Subscription, error) {
	others, err := List(tx.View)
	switch {
	case err != nil:
		return Subscription{}, err
	case !namePattern.MatchString(name):
		// The name is not repeated, in case it is a URL that was given in the wrong place.
		return Subscription{}, invalid("A webhook's name is up to 64 letters, digits, dots, hyphens and underscores. Choose another.")
	case request.URL == "":
		return Subscription{}, invalid("There is no webhook %q yet. To create it, give the URL of its receiver.", name)
	case len(others) >= maxWebhooks:
		return Subscription{}, invalid("The registry has %d webhooks, which is the limit. Delete one first.", maxWebhooks)
	}
	events := []EventType{Change, Refusal, Sunset}
	if request.Format == OpenLineage {
		events = append(events, Usage)
	}
	return Subscription{
		Webhook: Webhook{Name: name, Format: JSON, Events: events, SubjectPrefix: registry.AnyContext, Since: tx.Records.Now()},
		After:   tx.Records.Revision(),
		Target:  Target{Secret: newSecret()},
	}, nil
}

func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

func (r Request) checkSizes() error {
	if max(len(r.URL), len(r.SubjectPrefix), len(r.Namespace), len(model.Or(r.Token, ""))) > maxTextBytes {
		return invalid("A webhook's URL, prefix, namespace and token may each have up to %d bytes. Shorten the long one.", maxTextBytes)
	}
	return nil
}

// setTarget takes the secret part of a request. Its errors quote none of it.
func (s *Subscription) setTarget(request Request, checkHost func(host string) error) error {
	if address := strings.TrimSpace(request.URL); address != "" {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
			return invalid("The receiver's URL is not valid. Write it like https://example.com/hook.")
		}
		if err := checkHost(parsed.Hostname()); err != nil {
			return err
		}
		origin := parsed.Scheme + "://" + strings.ToLower(parsed.Host)
		if origin != s.Origin {
			s.Target.Token = "" // It was meant for the old receiver.
		}
		s.Origin = origin
		s.Target.URL = address
	}
	if request.Secret != "" {
		encoded := strings.TrimPrefix(strings.TrimSpace(request.Secret), secretPrefix)
		key, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(key) < minSecretBytes || len(key) > maxSecretBytes {
			return invalid("A secret is %d to %d random bytes in base64. Make one with `openssl rand -base64 32`.",
				minSecretBytes, maxSecretBytes)
		}
		s.Target.Secret = secretPrefix + base64.StdEncoding.EncodeToString(key)
	}
	s.Target.Token = strings.TrimSpace(model.Or(request.Token, s.Target.Token))
	if !tokenPattern.MatchString(s.Target.Token) {
		return invalid(`A token has only printable ASCII and no spaces. Give it without the word "Bearer".`)
	}
	return nil
}

// setMessages takes what a request says about which messages are sent, and in what form.
func (s *Subscription) setMessages(request Request) error {
	s.Format = cmp.Or(request.Format, s.Format)
	s.Namespace = cmp.Or(request.Namespace, s.Namespace)
	s.Paused = model.Or(request.Paused, s.Paused)
	if request.SubjectPrefix != "" {
		// Grants and policies write a prefix with a star, so that spelling works here too.
		s.SubjectPrefix = registry.Prefix(cmp.Or(strings.TrimSuffix(request.SubjectPrefix, "*"), ":.:"))
	}
	if request.Events != nil {
		s.Events = slices.Compact(slices.Sorted(slices.Values(request.Events)))
	}

	for _, event := range s.Events {
		if !slices.Contains([]EventType{Change, Refusal, Sunset, Usage}, event) {
			return invalid("%.80q is not a type of event. Use change, refusal, sunset or usage.", event)
		}
	}
	switch {
	case len(s.Events) == 0:
		return invalid("A webhook needs a type of event. To send nothing, pause it.")
	case !slices.Contains([]Format{JSON, Slack, OpenLineage}, s.Format):
		return invalid("%.80q is not a format of webhooks. Use json, slack or openlineage.", s.Format)
	case s.Format == OpenLineage && s.Namespace == "":
		return invalid("OpenLineage needs the namespace of the topics. Give the one that your jobs report, such as kafka://broker:9092.")
	case s.Format != OpenLineage && request.Namespace != "":
		return invalid("Only OpenLineage has a namespace. Leave it out, or choose that format.")
	case s.Format != OpenLineage:
		s.Namespace = ""
	}
	return nil
}

// setStart has delivery go on after a public revision, unless that is nil.
func (s *Subscription) setStart(tx *registry.Tx, after *uint64) error {
	if after == nil {
		return nil
	}
	revision, _ := tx.Records.InternalRevision(*after)
	if _, err := tx.AsOf(revision); err != nil {
		return err
	}
	s.After = revision
	s.Since = tx.Records.Now()
	return nil
}

func invalid(format string, args ...any) error { return errcode.Unprocessable.Errorf(format, args...) }
