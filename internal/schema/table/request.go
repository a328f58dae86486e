package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Request asks for the table at the last version of a history.
type Request struct {
	// As chooses the output: iceberg, delta, spark-sql or trino-sql. The default is
	// the format's own schema.
	As string
	// Format names the table's format. The default is the first of Fed that suits As,
	// or else the one with the fewest features that does.
	Format string
	// Fed lists the formats of the tables that the subject is known to feed.
	Fed []string
	// Since, unless 0, asks for the statements that bring a table up from that version.
	// They are Spark's if As names no dialect. A negative number means the last version.
	Since int
	// Name is the table's name in SQL, with dots between its parts.
	Name string
	// WithNames asks for [Table.Names], which a comparison with a live table needs.
	WithNames bool
}

// DefaultName makes a table's name from that of a subject or file.
func DefaultName(name string) string {
	return cmp.Or(identifier(strings.TrimSuffix(name, "-value")), "records")
}

// output is what a value of [Request.As] stands for.
type output struct {
	// dialect is that of the statements, if any are written.
	dialect *dialect
	// schemaOf is the simplest format whose schema this output is. It is zero for SQL.
	schemaOf Format
}

var outputs = map[string]output{
	"iceberg":   {dialect: &spark, schemaOf: icebergV2},
	"delta":     {dialect: &spark, schemaOf: bareDelta},
	"spark-sql": {dialect: &spark},
	"trino-sql": {dialect: &trino},
}

func (o output) isSchema() bool { return o.schemaOf != Format{} }

// suits reports whether a table of a format can be given in this output.
func (o output) suits(f Format) bool { return !o.isSchema() || f.sameFamily(o.schemaOf) }

// resolve picks the table's format, and sets As to a key of outputs.
func (r *Request) resolve() (Format, error) {
	r.As = strings.ToLower(r.As)
	out, known := outputs[r.As]
	if !known && r.As != "" {
		return Format{}, errcode.BadRequest.Errorf(
			"A table cannot be given as %.80q. Use iceberg, delta, spark-sql or trino-sql.", r.As)
	}
	names := r.Fed
	if r.Format != "" {
		names = []string{r.Format}
	}
	candidates, err := ParseFormats(names...)
	if err != nil {
		return Format{}, err
	}
	format := cmp.Or(out.schemaOf, icebergV2)
	if i := slices.IndexFunc(candidates, out.suits); i >= 0 {
		format = candidates[i]
	} else if r.Format != "" {
		return Format{}, errcode.BadRequest.Errorf(
			"A table of the format %.80s cannot be given as %s. Change one of the two.", r.Format, r.As)
	}
	if r.As == "" {
		r.As, _, _ = strings.Cut(format.name, "-")
	}
	return format, nil
}
