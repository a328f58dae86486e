// Package webhook keeps the subscriptions: who is told of which events, and in what form.
// Package notify does the telling.
//
// A subscription's URL and credentials are a blob, so the history never holds them, and
// they are erased when the subscription is changed or deleted.
package webhook

import (
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Format is the form of a webhook's messages.
type Format string

// The formats.
const (
	JSON        Format = "json"
	Slack       Format = "slack"
	OpenLineage Format = "openlineage"
)

// EventType is a type of event that a webhook can ask for.
type EventType string

// The types of event.
const (
	Change  EventType = "change"
	Refusal EventType = "refusal"
	Sunset  EventType = "sunset"
	Usage   EventType = "usage"
)

// Webhook is all of a subscription that may be shown to an administrator.
type Webhook struct {
	Name string `json:"name"`
	// Origin is the scheme and host of the URL. The rest is often a secret, as it is with Slack.
	Origin        string          `json:"origin"`
	Format        Format          `json:"format"`
	Events        []EventType     `json:"events"`
	SubjectPrefix registry.Prefix `json:"subjectPrefix"`
	// Namespace is OpenLineage's name for the Kafka cluster.
	Namespace string `json:"namespace,omitempty"`
	Paused    bool   `json:"paused"`
	// Since is when the webhook was created, or last told where to go on.
	Since time.Time `json:"since"`
}

// Subscription is a webhook with all that delivery needs.
type Subscription struct {
	Webhook
	// After is the file's own revision after which delivery starts.
	After  uint64
	Target Target
}

// Target is the secret part of a subscription.
type Target struct {
	URL string
	// Secret signs the messages, and Token is sent as a bearer token unless it is empty.
	Secret, Token string
}

// stored is the value of a subscription's record. Its blob has the URL, the secret and the token.
type stored struct {
	Origin        string          `json:"origin"`
	Format        Format          `json:"format"`
	Events        []EventType     `json:"events"`
	SubjectPrefix registry.Prefix `json:"subjectPrefix"`
	Namespace     string          `json:"namespace,omitempty"`
	Paused        bool            `json:"paused,omitzero"`
	// Since is in Unix milliseconds.
	Since int64  `json:"since"`
	After uint64 `json:"after"`
}

// List reads all subscriptions, sorted by name.
func List(v *registry.View) ([]Subscription, error) {
	if err := requireAdmin(v); err != nil {
		return nil, err
	}
	var all []Subscription
	for key, record := range v.Records.Scan(storage.KindWebhook.Key()) {
		all = append(all, load(v, key.Parts()[0], record))
	}
	return all, nil
}

// Get reads one subscription.
func Get(v *registry.View, name string) (Subscription, error) {
	if err := requireAdmin(v); err != nil {
		return Subscription{}, err
	}
	record, found := v.Records.Get(storage.KindWebhook.Key(name))
	if !found {
		return Subscription{}, errcode.WebhookNotFound.Errorf("There is no webhook %.80q. The list of webhooks has their names.", name)
	}
	return load(v, name, record), nil
}

// Delete removes a subscription, and returns what it was.
func Delete(tx *registry.Tx, name string) (Webhook, error) {
	s, err := Get(tx.View, name)
	if err != nil {
		return Webhook{}, err
	}
	tx.Records.Delete(storage.KindWebhook.Key(name))
	return s.Webhook, nil
}

// requireAdmin asks for the widest grant, because a webhook makes the registry connect to a host.
func requireAdmin(v *registry.View) error { return v.Require(registry.Admin, registry.Everywhere) }

func load(v *registry.View, name string, record storage.Record) Subscription {
	value := model.Decode[stored](record.Value)
	s := Subscription{
		Webhook: Webhook{
			Name:          name,
			Origin:        value.Origin,
			Format:        value.Format,
			Events:        value.Events,
			SubjectPrefix: value.SubjectPrefix,
			Namespace:     value.Namespace,
			Paused:        value.Paused,
			Since:         time.UnixMilli(value.Since).UTC(),
		},
		After: value.After,
	}
	// A node that is catching up lacks the blob of a subscription that a later change replaces.
	if blob, found := v.Records.Blob(record.Blob); found {
		s.Target = Target{URL: blob[0], Secret: blob[1], Token: blob[2]}
	}
	return s
}

func store(tx *registry.Tx, s Subscription) {
	value := stored{
		Origin:        s.Origin,
		Format:        s.Format,
		Events:        s.Events,
		SubjectPrefix: s.SubjectPrefix,
		Namespace:     s.Namespace,
		Paused:        s.Paused,
		Since:         s.Since.UnixMilli(),
		After:         s.After,
	}
	blob := tx.Records.PutBlob(storage.Blob{s.Target.URL, s.Target.Secret, s.Target.Token})
	tx.Records.Put(storage.KindWebhook.Key(s.Name), storage.Record{Value: model.Encode(value), Blob: blob})
}
