package policy

import (
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/storage"
)

// NoticeKind declares the records of notice periods. They lie outside their policy's record
// for the same reason as those of [FloorKind], and count only while that record exists.
var NoticeKind = &registry.Kind{
	ID:       storage.KindNotice,
	Name:     "notice",
	Scope:    Kind.Scope,
	MayRead:  Kind.MayRead,
	Describe: Kind.Describe,
	Undo:     Kind.Undo,
	Revert:   revert,
	Prefix:   noticeKey,
	Wider:    widerScopes(noticeKey),
}

// canonicalNotice is [Canonical] for a notice period, which may be empty.
func canonicalNotice(notice string) (string, error) {
	if notice == "" {
		return "", nil
	}
	if _, err := when.Period(notice); err != nil {
		return "", errcode.Unprocessable.Errorf("The notice is invalid: %v.", err)
	}
	return strings.ToLower(strings.TrimSpace(notice)), nil
}

// noticeKey is the key of a scope's notice period, a JSON string.
func noticeKey(scope registry.Subject) storage.Key { return storage.KindNotice.Key(scopeName(scope)) }

func ownNotice(v *registry.View, scope registry.Subject) string {
	record, _ := v.Records.Get(noticeKey(scope))
	return model.Decode[string](record.Value)
}

// putNotice replaces a scope's notice period, or with an empty one removes it.
func putNotice(tx *registry.Tx, scope registry.Subject, notice string) {
	if notice == "" {
		tx.Records.Delete(noticeKey(scope))
		return
	}
	tx.Records.Put(noticeKey(scope), storage.Record{Value: model.Encode(notice)})
}

// Notice is a notice period. The zero value demands none.
type Notice struct {
	Period time.Duration
	// Text is the period as the policy has it.
	Text string
}

// NoticeOf is the notice period of a subject's policy. It checks no permission.
func NoticeOf(v *registry.View, subject registry.Subject) Notice {
	if !anyUnder(v, storage.KindNotice.Key()) {
		return Notice{}
	}
	effective, _ := Effective(v, subject)
	period, _ := when.Period(effective.Policy.Notice) // Only an empty one fails.
	return Notice{Period: period, Text: effective.Policy.Notice}
}
