package iceberg

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// Name is a table's namespace, level by level, and then its own name.
type Name []string

// ParseName reads a name such as sales.orders or sales.eu.orders.
func ParseName(text string) (Name, error) {
	name := strings.Split(text, ".")
	if len(name) < 2 || slices.Contains(name, "") {
		return nil, fmt.Errorf("--name %.80q names no table in a catalog; give its namespace too, as in sales.orders", text)
	}
	return name, nil
}

func (n Name) String() string      { return strings.Join(n, ".") }
func (n Name) namespace() []string { return n[:len(n)-1] }
func (n Name) own() string         { return n[len(n)-1] }

// tablesPath is the path of the tables in a table's namespace.
func (c *Catalog) tablesPath(name Name) string {
	var levels []string
	for _, level := range name.namespace() {
		levels = append(levels, escape(level))
	}
	return c.root + "/namespaces/" + strings.Join(levels, c.separator) + "/tables"
}

func (c *Catalog) tablePath(name Name) string { return c.tablesPath(name) + "/" + escape(name.own()) }

// load reads a table. It returns nil if there is none.
func (c *Catalog) load(ctx context.Context, name Name) (*table.Live, error) {
	// Without the parameter, the answer would list every snapshot.
	answer, err := c.call(ctx, "loading the table", http.MethodGet, c.tablePath(name)+"?snapshots=refs", nil)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return readTable(name, answer)
}

// readTable reads the answer to a load, a creation or a commit.
func readTable(name Name, answer []byte) (*table.Live, error) {
	var result struct{ Metadata json.RawMessage }
	if json.Unmarshal(answer, &result) != nil || result.Metadata == nil {
		return nil, fmt.Errorf("the catalog's answer about %s has no metadata; check that it is an Iceberg table", name)
	}
	live, err := table.ReadIceberg(result.Metadata)
	if err != nil {
		return nil, fmt.Errorf("the table %s cannot be compared: %w", name, err)
	}
	return live, nil
}

func post[Body any](ctx context.Context, c *Catalog, doing, path string, body Body) ([]byte, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return c.call(ctx, doing, http.MethodPost, path, encoded)
}

type createTableRequest struct {
	Name       string            `json:"name"`
	Schema     json.RawMessage   `json:"schema"`
	Properties map[string]string `json:"properties"`
}

type createNamespaceRequest struct {
	Namespace []string `json:"namespace"`
}

// create makes a table, and its namespace if the catalog misses that. So a login that may
// not create namespaces can still create a table in one that exists.
func (c *Catalog) create(ctx context.Context, name Name, creation *table.IcebergCreation) ([]byte, error) {
	const doing = "creating the table"
	request := createTableRequest{Name: name.own(), Schema: creation.Schema, Properties: creation.Properties}
	answer, err := post(ctx, c, doing, c.tablesPath(name), request)
	if !isAbsent(err) {
		return answer, err
	}
	if err := c.createNamespace(ctx, name.namespace()); err != nil {
		return nil, err
	}
	return post(ctx, c, doing, c.tablesPath(name), request)
}

// createNamespace makes a namespace, after those around it if the catalog misses them.
func (c *Catalog) createNamespace(ctx context.Context, levels []string) error {
	create := func() error {
		_, err := post(ctx, c, "creating the namespace", c.root+"/namespaces", createNamespaceRequest{Namespace: levels})
		if isConflict(err) {
			return nil
		}
		return err
	}
	err := create()
	// The specification has no status for a missing parent, and catalogs differ.
	mayLackParent := statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusBadRequest
	if !mayLackParent || len(levels) == 1 {
		return err
	}
	if err := c.createNamespace(ctx, levels[:len(levels)-1]); err != nil {
		return err
	}
	return create()
}

type commitRequest struct {
	Requirements []requirement `json:"requirements"`
	Updates      []update      `json:"updates"`
}

// requirement has its type and one other member.
type requirement struct {
	Type         string `json:"type"`
	UUID         string `json:"uuid,omitempty"`
	SchemaID     *int   `json:"current-schema-id,omitempty"`
	LastColumnID *int   `json:"last-assigned-field-id,omitempty"`
	SpecID       *int   `json:"default-spec-id,omitempty"`
	SortOrderID  *int   `json:"default-sort-order-id,omitempty"`
}

// update has its action and the members that belong to that.
type update struct {
	Action       string            `json:"action"`
	Schema       json.RawMessage   `json:"schema,omitempty"`
	LastColumnID *int              `json:"last-column-id,omitempty"`
	SchemaID     *int              `json:"schema-id,omitempty"`
	Updates      map[string]string `json:"updates,omitempty"`
	Removals     []string          `json:"removals,omitempty"`
}

// lastAdded stands for the id that the catalog gives the schema which the same commit adds.
const lastAdded = -1

// commit changes a table, unless anything that the change was planned for has changed. Rows that
// others write meanwhile are no conflict.
func (c *Catalog) commit(ctx context.Context, name Name, commit *table.IcebergCommit) ([]byte, error) {
	base := commit.Base
	request := commitRequest{Requirements: []requirement{
		{Type: "assert-current-schema-id", SchemaID: &base.SchemaID},
		{Type: "assert-last-assigned-field-id", LastColumnID: &base.LastColumnID},
		{Type: "assert-default-spec-id", SpecID: &base.SpecID},
		{Type: "assert-default-sort-order-id", SortOrderID: &base.SortOrderID},
	}}
	if base.UUID != "" {
		request.Requirements = append(request.Requirements, requirement{Type: "assert-table-uuid", UUID: base.UUID})
	}

	add := func(u update) { request.Updates = append(request.Updates, u) }
	switch {
	case commit.NewSchema != nil:
		add(update{Action: "add-schema", Schema: commit.NewSchema, LastColumnID: &commit.LastColumnID})
		add(update{Action: "set-current-schema", SchemaID: new(lastAdded)})
	case commit.SchemaID != base.SchemaID:
		add(update{Action: "set-current-schema", SchemaID: &commit.SchemaID})
	}
	if len(commit.Set) > 0 {
		add(update{Action: "set-properties", Updates: commit.Set})
	}
	if len(commit.Remove) > 0 {
		add(update{Action: "remove-properties", Removals: commit.Remove})
	}
	return post(ctx, c, "committing the change", c.tablePath(name), request)
}
