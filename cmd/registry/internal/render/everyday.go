package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/rollback"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Versions prints a table of a subject's versions.
func Versions(out io.Writer, versions []api.Schema) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "VERSION\tID\tTYPE\tREGISTERED\tSTATE")
	for _, v := range versions {
		registered := "-" // Not every registry keeps the time.
		if v.Time != 0 {
			registered = time.UnixMilli(v.Time).UTC().Format(time.RFC3339)
		}
		state := "live"
		if model.Or(v.Deleted, false) {
			state = "soft-deleted"
		}
		format := terminal.Line(cmp.Or(v.Type, model.DefaultType))
		fmt.Fprintf(table, "%d\t%d\t%s\t%s\t%s\n", v.Version, model.Or(v.ID, 0), format, registered, state)
	}
	return table.Flush()
}

// Blocks prints each block on a line that starts with a verb.
func Blocks(out io.Writer, verb string, blocks []rollback.Block) {
	for _, b := range blocks {
		fmt.Fprintf(out, "%s in %s: the schema of version %d (id %d)\n", verb, terminal.Line(b.Subject), b.Version, b.ID)
	}
}

// Policies prints each policy under the name of its scope.
func Policies(out io.Writer, policies ...policy.Scoped) error {
	for _, scoped := range policies {
		fmt.Fprintf(out, "Policy of %s\n", terminal.Line(scoped.Scope))
		if err := printKeys(out, "  ", scoped.Policy); err != nil {
			return err
		}
	}
	return nil
}

// Keys prints the JSON members of a setting as KEY=VALUE, which is how --set takes them.
func Keys[T any](out io.Writer, setting T) error { return printKeys(out, "", setting) }

func printKeys[T any](out io.Writer, indent string, setting T) error {
	encoded, err := api.Marshal(setting)
	if err != nil {
		return err
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(encoded, &members); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		value := string(members[key])
		if members[key].Kind() == '"' {
			value = model.Decode[string](value)
		}
		fmt.Fprintf(out, "%s%s=%s\n", indent, key, terminal.Line(value))
	}
	return nil
}
