package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

const (
	sunsetInterval = 3 * time.Second
	day            = 24 * time.Hour
)

// reminderDays says how many days before a sunset it is announced, the last reminder first.
var reminderDays = []int{0, 1, 7, 30}

// sunsetDetails is a reminder of a deprecation's sunset.
type sunsetDetails struct {
	deprecation.Deprecation
	// WithinDays is one of reminderDays.
	WithinDays int `json:"withinDays"`
}

func (d sunsetDetails) lines() []string {
	verb := "is at"
	if d.WithinDays == 0 {
		verb = "was at"
	}
	lines := []string{fmt.Sprintf("The sunset of %s %s %s", d.Target, verb, d.Sunset.Format(time.RFC3339))}
	if d.Message != "" {
		lines = append(lines, "Message: "+d.Message)
	}
	return lines
}

// Sunsets is the source of the reminders of sunsets.
func Sunsets(r *registry.Registry) Source {
	read := func(ctx context.Context) (all []deprecation.Deprecation, err error) {
		err = r.Read(ctx, func(v *registry.View) error {
			all = slices.Collect(deprecation.List(v, registry.AnyContext))
			return nil
		})
		return all, err
	}
	toEvents := func(all []deprecation.Deprecation, w webhook.Webhook) []event {
		return sunsetEvents(all, w, time.Now())
	}
	return newSource(webhook.Sunset, sunsetInterval, read, toEvents)
}

// sunsetEvents lists the latest reminder that is due for each sunset. An earlier one that was missed would only mislead.
func sunsetEvents(all []deprecation.Deprecation, w webhook.Webhook, now time.Time) []event {
	var events []event
	for _, d := range all {
		if d.Sunset.Before(w.Since) || !w.SubjectPrefix.Matches(d.Subject) { // No sunset is the zero time.
			continue
		}
		for _, days := range reminderDays {
			due := d.Sunset.Add(-time.Duration(days) * day)
			if due.After(now) {
				continue
			}
			events = append(events, event{
				ID:   eventID(webhook.Sunset, model.Encode(d.Target), fmt.Sprint(d.Sunset.UnixMilli(), " ", days)),
				Type: webhook.Sunset,
				// It must follow the change that has set the sunset.
				Time: slices.MaxFunc([]time.Time{due, d.Since}, time.Time.Compare),
				Data: sunsetDetails{Deprecation: d, WithinDays: days},
			})
			break
		}
	}
	return events
}
