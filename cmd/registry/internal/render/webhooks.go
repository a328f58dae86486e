package render

import (
	"fmt"
	"io"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Webhook prints on one line what a webhook sends, and where to.
func Webhook(out io.Writer, w webhook.Webhook) {
	line := fmt.Sprintf("%s: %s of %s* as %s to %s", w.Name, w.Events, w.SubjectPrefix, w.Format, w.Origin)
	if w.Namespace != "" {
		line += ", in the namespace " + w.Namespace
	}
	if w.Paused {
		line += " (paused)"
	}
	fmt.Fprintln(out, terminal.Line(line))
}

// WebhookStatus prints a webhook, how far it got, and its last error.
func WebhookStatus(out io.Writer, s notify.Status) {
	Webhook(out, s.Webhook)
	fmt.Fprintf(out, "  at revision %d, %d behind; %d delivered", s.Revision, s.Behind, s.Delivered)
	if s.Delivered > 0 {
		fmt.Fprint(out, ", the last at ", s.LastDelivery.Format(time.RFC3339))
	}
	fmt.Fprintln(out)
	if s.Failures > 0 && !s.Paused {
		fmt.Fprintf(out, "  failing: attempt %d is due at %s\n", s.Failures+1, s.NextAttempt.Format(time.RFC3339))
	}
	if s.LastError != "" {
		fmt.Fprintf(out, "  last error, at %s: %s\n", s.LastErrorTime.Format(time.RFC3339), terminal.Line(s.LastError))
	}
}
