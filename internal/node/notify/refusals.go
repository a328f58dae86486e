package notify

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

const refusalInterval = 3 * time.Second

// refusalDetails is a refused registration without its schema, which its ID finds in the list of refusals.
type refusalDetails struct {
	ID      string           `json:"id"`
	Subject registry.Subject `json:"subject"`
	Actor   string           `json:"actor"`
	Client  string           `json:"client"`
	Code    errcode.Code     `json:"errorCode"`
	Message string           `json:"message"`
}

func (d refusalDetails) lines() []string {
	heading := fmt.Sprintf("Refused a schema from %s for %s", d.Actor, registry.Describe(d.Subject))
	return append([]string{heading}, strings.Split(d.Message, "\n")...)
}

// Refusals is the source of one event for each refused attempt, however often its client repeats it.
func Refusals(refusals *history.Refusals) Source {
	read := func(ctx context.Context) (history.RefusalList, error) {
		return refusals.Under(ctx, registry.AnyContext)
	}
	return newSource(webhook.Refusal, refusalInterval, read, refusalEvents)
}

func refusalEvents(list history.RefusalList, w webhook.Webhook) []event {
	var events []event
	for _, r := range list.Refusals {
		if r.Time.Before(w.Since) || !w.SubjectPrefix.Matches(r.Subject) {
			continue
		}
		events = append(events, event{
			ID:   eventID(webhook.Refusal, r.ID),
			Type: webhook.Refusal,
			Time: r.FirstTime,
			Data: refusalDetails{ID: r.ID, Subject: r.Subject, Actor: r.Actor, Client: r.Client, Code: r.Code, Message: r.Message},
		})
	}
	return events
}
