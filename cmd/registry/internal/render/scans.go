package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxUnknownFrames is how many frames without a schema are printed for a topic's keys, and for its values.
const maxUnknownFrames = 5

// ScanReports prints the scans that a registry has, by Kafka cluster.
func ScanReports(out io.Writer, reports []scans.Report) {
	if len(reports) == 0 {
		fmt.Fprintln(out, "No topic that you may see has been scanned.")
	}
	byCluster := map[string][]scans.Report{}
	for _, report := range reports {
		byCluster[report.Cluster] = append(byCluster[report.Cluster], report)
	}
	for _, cluster := range slices.Sorted(maps.Keys(byCluster)) {
		fmt.Fprintf(out, "In the cluster %s:\n", terminal.Line(cluster))
		for _, report := range byCluster[cluster] {
			ScanReport(out, report)
		}
	}
}

// ScanReport prints what one topic holds.
func ScanReport(out io.Writer, r scans.Report) {
	fmt.Fprintf(out, "%s, scanned at %s\n", terminal.Line(r.Name), r.Time.Format(time.RFC3339))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	unknown := map[scans.Part]int{}
	for _, h := range r.Holdings {
		if h.Unknown {
			unknown[h.Part]++
		}
		if !h.Unknown || unknown[h.Part] <= maxUnknownFrames {
			fmt.Fprintf(table, "  %ss\t%s\t%s%s\n", terminal.Line(string(h.Part)), terminal.Line(schemaOf(h)), h.Amount, lagging(h.Amount))
		}
	}
	table.Flush()
	for _, part := range []scans.Part{scans.Value, scans.Key} {
		if more := unknown[part] - maxUnknownFrames; more > 0 {
			fmt.Fprintf(out, "  The %ss have %s without a schema.\n", part, phrase.Count(more, "more id"))
		}
	}
	if unknown[scans.Key] > 0 {
		fmt.Fprintln(out, "  Binary keys, such as numbers, can look like schema ids.")
	}
	if len(r.Holdings) == 0 && len(r.Gaps) == 0 {
		fmt.Fprintln(out, "  It holds no records.")
	}
	for _, gap := range r.Gaps {
		fmt.Fprintln(out, "  Incomplete:", terminal.Line(gap))
	}
	if r.GroupsError != "" {
		fmt.Fprintln(out, "  Incomplete: not all consumer groups' offsets were read:", terminal.Line(r.GroupsError))
	}
}

// schemaOf names the schema of a holding, or says why it has none.
func schemaOf(h scans.Holding) string {
	frame := fmt.Sprint("id ", h.ID)
	if h.HasGUID() {
		frame = "GUID " + h.GUID.String()
	}
	if h.HasUUID() {
		frame = "Glue UUID " + h.UUID.String()
	}
	var versions []string
	for _, version := range h.Versions {
		versions = append(versions, fmt.Sprintf("%s version %d", version.Subject, version.Version))
	}
	switch {
	case h.Kind == scans.Unframed:
		return "without a schema id"
	case h.Kind == scans.Tombstone:
		return "tombstones"
	case h.Kind == scans.Overflow:
		return "further ids, too many to tell apart"
	case h.Unknown:
		return frame + ", which no schema has"
	case len(versions) == 0:
		return frame + ", in a subject that you may not read"
	default:
		return fmt.Sprintf("%s (%s)", phrase.List(versions, "or"), frame)
	}
}

// lagging names the groups that have yet to read some records, as the end of a line.
func lagging(a scans.Amount) string {
	groups := strings.Join(a.Groups, ", ")
	switch {
	case a.MoreGroups && groups == "":
		groups = "groups too many to list"
	case a.MoreGroups:
		groups += " and more"
	case groups == "":
		return ""
	}
	return ", not yet passed by " + terminal.Line(groups)
}

// Retention prints the topics that hold a subject's versions, and how far that can be trusted.
func Retention(out io.Writer, subject string, r scans.Retention) {
	if r.Scanned == 0 {
		fmt.Fprintln(out, "No topic has been scanned, so retained records are unknown. `registry scan` counts them.")
		return
	}
	scanned := fmt.Sprintf("%s scanned, the oldest at %s", phrase.Count(r.Scanned, "topic"), r.Oldest.Format(time.RFC3339))
	if len(r.Topics) == 0 {
		fmt.Fprintf(out, "No retained records of %s were found (%s).\n", terminal.Line(subject), scanned)
	} else {
		fmt.Fprintf(out, "Retained records of %s (%s):\n", terminal.Line(subject), scanned)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, t := range r.Topics {
		groups := lagging(t.Amount)
		if t.GroupsUnknown {
			groups += "; not all groups' offsets were read"
		}
		fmt.Fprintf(table, "  version %d\t%s\t%s%s\n", t.Version, terminal.Line(fmt.Sprintf("%ss of %s", t.Part, t.Name)), t.Amount, groups)
	}
	table.Flush()
	for _, gap := range r.Gaps {
		fmt.Fprintln(out, "  Incomplete:", terminal.Line(gap))
	}
}
