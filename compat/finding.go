package compat

// Rule is an entry in a format's catalogue.
type Rule struct {
	// ID is Confluent's errorType, or for a warning a stable name in lower case
	// with hyphens, such as "decimal-scale-changed".
	ID string
	// Why says what goes wrong when the rule is broken, and Fix what to do.
	Why string
	Fix string
	// Warning marks a rule that never changes a verdict.
	Warning bool
}

// Finding is one reason why a new schema is not compatible with an old one.
type Finding struct {
	// ErrorType is the ID of the broken rule. It is empty where Confluent
	// reports none.
	ErrorType string
	Direction Direction
	// Version is the number of the old version. [Check] fills it in.
	Version int
	// Path locates the finding as Confluent does, such as "/fields/2/type".
	Path string
	// Position is the nearest place in the new schema's source text.
	Position Position
	// Message is one sentence, and Detail Confluent's additionalInfo.
	Message string
	Detail  string
	// OtherType is set if the reader has the writer's usual record, and only lacks another type
	// that the writer declares. That does not concern a consumer which reads no such type.
	OtherType bool

	// The rest is set by [Explainer.Explain] only.

	// Field locates the finding by name, such as "Order.customer.email".
	Field string
	// Cause names the underlying problem in one sentence. For a union, it says why the
	// branch does not match, where Message only says that none does.
	Cause string
	// Example is nil when no record could be found and proven.
	Example *Example
	// Precaution is set when the rule refuses the change to be safe, although no record
	// would fail to be read.
	Precaution bool
}

// Warning is a risk in a schema or a change that the rules call compatible, such as a
// value that the reader would silently misread.
type Warning struct {
	// ID is that of a [Rule] marked as a warning.
	ID string
	// Direction and Version are zero for a warning about a schema on its own.
	Direction Direction
	Version   int
	// Path locates the warning by name, like [Finding.Field].
	Path     string
	Position Position
	Message  string
	Example  *Example
	// Folded starts a chain of further warnings with the same cause, which Message sums up. They
	// need not be shown, but a policy that names one applies. Their Direction and Version are zero.
	Folded *Warning
}

// Example is a record that the writer's schema allows and that a real codec
// was seen to reject or misread with the reader's.
type Example struct {
	// JSON is the record for people, as compact JSON text.
	JSON string
	// Bytes is the record in the writer's encoding, without Confluent's framing.
	Bytes []byte
	// Type names the record's type, where a schema defines several.
	Type string
	// Seen is what the reader makes of the record, as JSON text. It is empty if
	// the reader rejects it.
	Seen string
	// Rejection is why the reader rejects the record, if it does.
	Rejection string
}
