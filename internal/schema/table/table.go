package table

// Table describes the Iceberg or Delta table of a subject at one version. It is the
// answer to a [Request], and its JSON is part of the API.
type Table struct {
	// Subject is empty for a table that is derived from files.
	Subject string `json:"subject,omitempty"`
	Version int    `json:"version"`
	// Format is the table's format, such as "iceberg-v2", and As says what Text is written in.
	Format string `json:"format"`
	As     string `json:"as"`
	// Since is the version that the statements start from, or 0 if they create the table.
	Since int `json:"since,omitzero"`
	// Columns is empty if the version has no table.
	Columns []Column `json:"columns"`
	// LastColumnID is the highest id that any version so far has used.
	LastColumnID int `json:"lastColumnId"`
	// Text is the schema in JSON, or a script of the Statements.
	Text       string   `json:"text"`
	Statements []string `json:"statements,omitempty"`
	// Findings say why there is no Text.
	Findings []Finding `json:"findings"`
	// Warnings are changes up to this version that a policy would have refused, and
	// the fields of this version that have no column.
	Warnings []Finding `json:"warnings"`
	// Notes say where the statements express less than the format's own schema,
	// and whether the type that the columns come from was guessed.
	Notes []string `json:"notes,omitempty"`
	// Names is set if the request asks for it. It lists every name that a struct's field
	// has had up to this version, oldest first, those of dropped fields included.
	Names []ColumnName `json:"names,omitempty"`
}

// Column is a field of a struct, the element of a list, or the key or value of
// a map. In a list of columns, each is followed by those nested inside it.
type Column struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Path is the names from the top down, joined by dots. Depth is 0 at the top.
	Path  string `json:"path"`
	Depth int    `json:"depth"`
	// Type is the format's own word, such as "long", "decimal(9,2)" or "struct".
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Doc      string `json:"doc,omitempty"`
}

// Finding is something in a version that a table cannot hold or follow.
type Finding struct {
	ErrorType string `json:"errorType"`
	Version   int    `json:"version"`
	// Path is the column's path, or empty for the table as a whole.
	Path    string `json:"path"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
}
