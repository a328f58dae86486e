package registry

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares a kind of record: how the history shows and undoes its edits, and
// how a migration copies it. The package that writes the records declares their
// Kind, and package kinds lists all the declarations.
type Kind struct {
	// ID is the first byte of the records' keys.
	ID storage.Kind
	// Name is the "kind" of an edit in the history.
	Name string
	// Scope is the subject or context that an edit belongs to, or [Everywhere].
	Scope func(storage.Edit) Subject
	// MayRead reports whether the view's caller may see the records of a scope.
	MayRead func(v *View, scope Subject) bool
	// Describe puts an edit into words. It must not reveal a secret that the record holds.
	Describe func(v *View, e Edit) Description
	// Undo says what an undo does about an edit.
	Undo func(Edit) UndoRule

	// The remaining fields are optional.

	// Prefix starts the keys of a subject's records. Without it, the kind does not
	// appear in the history of a single subject.
	Prefix func(Subject) storage.Key
	// Wider lists the keys, in the scopes around a subject, of the records that may apply to it.
	Wider func(Subject) []storage.Key
	// Hidden reports whether an edit is only bookkeeping, which the history neither
	// shows nor undoes.
	Hidden func(storage.Edit) bool
	// Classify tells apart the edits that replace a record. Without it, all are [Updated].
	Classify func(storage.Edit) Operation
	// Revert carries out [UndoReverts]. Without it, the earlier record is put back,
	// provided that the caller may configure the scope and the scope is writable.
	Revert func(tx *Tx, e Edit) error
	// MayRevert reports whether the view's caller has the grant that Revert asks for.
	// Without it, that is the grant to configure the scope.
	MayRevert func(v *View, e Edit) bool
	// Migration is nil if a migration does not copy the kind.
	Migration *Migration
}

// Operation is what an edit did to a record.
type Operation string

// The operations. Only versions are soft-deleted and restored.
const (
	Created     Operation = "created"
	Updated     Operation = "updated"
	Removed     Operation = "removed"
	SoftDeleted Operation = "softDeleted"
	Restored    Operation = "restored"
)

// UndoRule is what an undo does about one edit of a change.
type UndoRule int

// The rules.
const (
	// UndoRefuses makes the whole change impossible to undo.
	UndoRefuses UndoRule = iota
	// UndoSkips leaves the record as it is and undoes the rest of the change.
	UndoSkips
	// UndoReverts puts the earlier record back.
	UndoReverts
	// UndoVersions soft-deletes or restores a version, after checking its references
	// and its compatibility.
	UndoVersions
)

// Always is the [Kind.Undo] of a kind whose edits all follow one rule.
func Always(rule UndoRule) func(Edit) UndoRule {
	return func(Edit) UndoRule { return rule }
}

// Description is what the history shows of an edit. Only Summary is required.
type Description struct {
	// Summary is one line that starts in lower case.
	Summary string
	// Details are further lines, such as the findings of a deliberate break.
	Details []string
	// Version, ID and Erased are set for an edit of a version.
	Version int32
	ID      *int32
	Erased  bool
	// Before and After are the values of a setting, or nil where it is unset.
	Before, After jsontext.Value
}

// Edit is a stored edit together with the declaration of its record's kind.
type Edit struct {
	storage.Edit
	Kind *Kind
	// Revision is that of the edit's change. It is 0 in a dry run.
	Revision uint64
}

// Scope is the subject or context that the edit belongs to, or [Everywhere].
func (e Edit) Scope() Subject { return e.Kind.Scope(e.Edit) }

// Hidden reports whether the edit is only bookkeeping.
func (e Edit) Hidden() bool { return e.Kind.Hidden != nil && e.Kind.Hidden(e.Edit) }

// Readable reports whether the view's caller may see the edit.
func (e Edit) Readable(v *View) bool { return e.Kind.MayRead(v, e.Scope()) }

// Operation is what the edit did to its record.
func (e Edit) Operation() Operation {
	switch {
	case e.Before == nil:
		return Created
	case e.After == nil:
		return Removed
	case e.Kind.Classify != nil:
		return e.Kind.Classify(e.Edit)
	default:
		return Updated
	}
}

// Blob reads a blob as of the edit's change, so that one that was erased and later stored
// again still counts as erased here.
func (e Edit) Blob(v *View, digest storage.Digest) (storage.Blob, bool) {
	records := v.Records
	if e.Revision > 0 {
		records, _ = v.Records.AsOf(e.Revision)
	}
	return records.Blob(digest)
}

// MayRevert reports whether the view's caller has the grant for [Edit.Revert].
func (e Edit) MayRevert(v *View) bool {
	if e.Kind.MayRevert != nil {
		return e.Kind.MayRevert(v, e)
	}
	return v.Allows(Configure, e.Scope())
}

// Revert reverses an edit whose rule is [UndoReverts].
func (e Edit) Revert(tx *Tx) error {
	if e.Kind.Revert != nil {
		return e.Kind.Revert(tx, e)
	}
	scope := e.Scope()
	if err := cmp.Or(tx.Require(Configure, scope), tx.RequireWritable(scope)); err != nil {
		return err
	}
	if e.Before == nil {
		tx.Records.Delete(e.Key)
	} else {
		tx.Records.Put(e.Key, *e.Before)
	}
	return nil
}

// ScopeInKey is the [Kind.Scope] of a kind whose keys start with a subject or scope.
func ScopeInKey(e storage.Edit) Subject { return Subject(e.Key.Parts()[0]) }

// ScopeEverywhere is the [Kind.Scope] of a kind that belongs to no one context.
func ScopeEverywhere(storage.Edit) Subject { return Everywhere }

// widerScopes is the [Kind.Wider] of a setting that is looked for in a subject's [Scopes].
func widerScopes(key func(Subject) storage.Key) func(Subject) []storage.Key {
	return func(subject Subject) []storage.Key {
		return []storage.Key{key(ContextScope(subject)), key(Everywhere)}
	}
}

// MayReadScope is the [Kind.MayRead] that asks for the read grant on the whole scope.
func MayReadScope(v *View, scope Subject) bool { return v.Allows(Read, scope) }

// MayReadSettings is the [Kind.MayRead] of a setting. It also shows the settings of a
// context to a caller who may read only some of its subjects.
func MayReadSettings(v *View, scope Subject) bool { return v.RequireSettings(scope) == nil }

// DescribeByKey is a [Kind.Describe] that names the record by its key and shows
// nothing of its value.
func DescribeByKey(_ *View, e Edit) Description {
	name := strings.Join(e.Key.Parts(), "/")
	return Description{Summary: fmt.Sprintf("%s %s %.300q", e.Operation(), e.Kind.Name, name)}
}
