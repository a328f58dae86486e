package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on the findings that are kept of a break.
const (
	maxBreakFindings = 100
	maxFindingLength = 500
)

// BreakKind declares the records of deliberate breaks. Each is written with its version and
// removed with it, so an undo has nothing to do. A migration does not copy them.
var BreakKind = &Kind{
	ID:       storage.KindBreak,
	Name:     "break",
	Scope:    ScopeInKey,
	MayRead:  MayReadScope,
	Describe: describeBreak,
	Undo:     Always(UndoSkips),
	Prefix:   func(subject Subject) storage.Key { return storage.KindBreak.Key(string(subject)) },
	Hidden:   func(e storage.Edit) bool { return e.After == nil },
}

// storedBreak is the value of a break's record. The findings' messages quote the schema, so
// they are in the record's blob, which a permanent delete erases.
type storedBreak struct {
	Reason string `json:"reason,omitempty"`
	// Level is the subject's at the time, and Rules are the ids of those that were broken.
	Level compat.Level `json:"level"`
	Rules []string     `json:"rules,omitempty"`
}

func breakKey(version storage.VersionKey) storage.Key {
	return storage.KindBreak.Key(string(version.Subject), storage.NumberPart(version.Number))
}

func breakRecord(tx *Tx, reason string, level compat.Level, findings []compat.Finding) storage.Record {
	value := storedBreak{Reason: reason, Level: level}
	var lines storage.Blob
	for _, f := range findings {
		if f.ErrorType != "" && !slices.Contains(value.Rules, f.ErrorType) {
			value.Rules = append(value.Rules, f.ErrorType)
		}
		if len(lines) < maxBreakFindings {
			lines = append(lines, findingLine(f))
		}
	}
	if more := len(findings) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return storage.Record{Value: model.Encode(value), Blob: tx.Records.PutBlob(lines)}
}

// findingLine is a finding as the history shows it, such as "TYPE_MISMATCH (backward, version 2): ...".
func findingLine(f compat.Finding) string {
	label := cmp.Or(f.ErrorType, "incompatible")
	if f.Direction != "" {
		label += fmt.Sprintf(" (%s, version %d)", f.Direction, f.Version)
	}
	return label + ": " + phrase.Clip(f.Message, maxFindingLength)
}

func describeBreak(v *View, e Edit) Description {
	value := model.Decode[storedBreak](e.After.Value)
	number, _ := strconv.ParseInt(e.Key.Parts()[1], 16, 32)
	summary := fmt.Sprintf("forced version %d of %s at the level %s", number, Describe(e.Scope()), value.Level)
	if value.Reason == "" {
		summary += ", with no reason given"
	} else {
		summary += fmt.Sprintf(", because %q", value.Reason)
	}
	findings, kept := e.Blob(v, e.After.Blob)
	if !kept {
		findings = []string{strings.TrimSpace("The findings are erased. " + strings.Join(value.Rules, ", "))}
	}
	return Description{Summary: summary, Version: int32(number), Erased: !kept, Details: findings}
}
