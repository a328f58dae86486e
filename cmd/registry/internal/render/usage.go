package render

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Usage prints each version with its clients.
func Usage(out io.Writer, page usage.Page) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, subject := range page.Subjects {
		for _, version := range subject.Versions {
			fmt.Fprintln(table, versionUsage(subject, version))
			clientRows(table, "producer", version.Producers)
			clientRows(table, "consumer", version.Consumers)
			clientRows(table, "fetcher", version.Fetchers)
			if version.Unlisted > 0 {
				fmt.Fprintf(table, "  and %s of clients that are no longer listed\n", phrase.Count(int(version.Unlisted), "request"))
			}
		}
	}
	watch(table, page.Watch)
	return table.Flush()
}

func clientRows(table io.Writer, role string, clients []usage.Client) {
	for _, client := range clients {
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s", role, terminal.Line(client.Label()), client.LastSeen.Format(time.RFC3339),
			phrase.Count(int(client.Count), "request"), terminal.Line(cmp.Or(client.UserAgent, "-")))
		if client.Shared {
			fmt.Fprint(table, "  (may read another subject with this schema)")
		}
		if client.OnlyRegistered {
			fmt.Fprint(table, "  (only registered it)")
		}
		fmt.Fprintln(table)
	}
}

// Unused prints the versions that were not used for a period, and counts those about which it is too early to say.
func Unused(out io.Writer, page usage.Page, period string) {
	listed := false
	for _, subject := range page.Subjects {
		for _, version := range subject.Versions {
			fmt.Fprintln(out, versionUsage(subject, version))
			listed = true
		}
	}
	period = terminal.Line(period)
	if !listed {
		fmt.Fprintf(out, "No version is known to be unused for %s.\n", period)
	}
	if page.Undecided > 0 {
		fmt.Fprintf(out, "Left out: %s with no known use, but watched for less than %s.\n", phrase.Count(page.Undecided, "version"), period)
	}
	watch(out, page.Watch)
}

func versionUsage(subject usage.Subject, version usage.Version) string {
	name := fmt.Sprintf("%s version %d (id %d)", terminal.Line(string(subject.Subject)), version.Version, version.ID)
	if version.Deleted {
		name += ", soft-deleted"
	}
	if version.Count == 0 {
		return name + ": no use seen since " + version.WatchedSince.Format(time.RFC3339)
	}
	return name + ": last seen " + version.LastSeen.Format(time.RFC3339)
}

func watch(out io.Writer, w usage.Watch) {
	fmt.Fprintf(out, "Watched since %s. Clients cache schemas, so this is evidence and not proof.\n", w.Since.Format(time.RFC3339))
	if w.Dropped > 0 {
		fmt.Fprintf(out, "Before that, the usage of %s was dropped to stay within the bounds.\n", phrase.Count(w.Dropped, "version"))
	}
}
