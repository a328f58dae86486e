package glue

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on the reasons that are kept of a failure.
const (
	maxReasons      = 10
	maxReasonLength = 500
)

// FailureKind declares the records of refused definitions. Each uses up a version number, as in
// Glue, so that a number never means both a failure and a version.
var FailureKind = &registry.Kind{
	ID:        storage.KindGlueFailure,
	Name:      "glueFailure",
	Scope:     registry.ScopeInKey,
	MayRead:   registry.MayReadScope,
	Describe:  describeFailure,
	Undo:      registry.Always(registry.UndoSkips),
	Prefix:    prefixOf(storage.KindGlueFailure),
	Hidden:    func(e storage.Edit) bool { return e.After == nil },
	Migration: &registry.Migration{Noun: "Glue failure", Export: exportFailure},
}

// storedFailure is the value of a failure's record. Its blob has the format, the text, and then
// the reasons. A deleted failure keeps its record without the blob, so its number stays used.
type storedFailure struct {
	// Sent is the digest of the definition.
	Sent    string `json:"sent,omitempty"`
	Time    int64  `json:"time,omitzero"`
	Deleted bool   `json:"deleted,omitzero"`
}

// failureHeader counts the parts of a failure's blob that come before the reasons.
const failureHeader = 2

type failure struct {
	storage.VersionKey
	storedFailure
}

func (f failure) uuid() uuid.UUID {
	digest := storage.Blob{string(f.Subject), storage.NumberPart(f.Number), f.Sent}.Digest()
	return uuid.NewSHA1(uuid.Nil, digest[:])
}

func (f failure) version() Version {
	return Version{VersionKey: f.VersionKey, UUID: f.uuid(), Status: Failure, Created: timeOf(f.Time)}
}

func digestOf(definition Definition) string {
	digest := definition.blob().Digest()
	return hex.EncodeToString(digest[:])
}

// failureAt reads a failure, unless it is deleted or an import has put a version in its place.
func failureAt(v *registry.View, key storage.VersionKey) (failure, bool) {
	record, ok := v.Records.Get(numberedKey(storage.KindGlueFailure, key))
	_, replaced := v.Records.Version(key)
	failed := failure{VersionKey: key, storedFailure: model.Decode[storedFailure](record.Value)}
	return failed, ok && !failed.Deleted && !replaced
}

func failuresOf(v *registry.View, subject registry.Subject) []failure {
	var failures []failure
	for key := range v.Records.Scan(storage.KindGlueFailure.Key(string(subject))) {
		if failed, ok := failureAt(v, versionAt(key)); ok {
			failures = append(failures, failed)
		}
	}
	return failures
}

// failureOf finds the failure that has exactly this definition.
func failureOf(v *registry.View, subject registry.Subject, definition Definition) (failure, bool) {
	sent := digestOf(definition)
	for _, failed := range failuresOf(v, subject) {
		if failed.Sent == sent {
			return failed, true
		}
	}
	return failure{}, false
}

// putFailure keeps a refused definition, once however often it is sent.
func putFailure(tx *registry.Tx, subject registry.Subject, definition Definition, refusal *registry.Refusal) (failure, error) {
	if failed, ok := failureOf(tx.View, subject, definition); ok {
		return failed, nil
	}
	number := tx.NextNumber(subject)
	if number > math.MaxInt32 {
		return failure{}, errcode.NotPermitted.Errorf("%v No version number is left to note that under.", refusal)
	}
	failed := failure{
		VersionKey:    storage.VersionKey{Subject: subject, Number: int32(number)},
		storedFailure: storedFailure{Sent: digestOf(definition), Time: tx.Records.Now().UnixMilli()},
	}
	blob := definition.blob()
	findings := slices.Concat(refusal.Objections, refusal.Findings)
	for _, finding := range findings[:min(len(findings), maxReasons)] {
		blob = append(blob, finding.ErrorType+": "+phrase.Clip(finding.Message, maxReasonLength))
	}
	record := storage.Record{Value: model.Encode(failed.storedFailure), Blob: tx.Records.PutBlob(blob)}
	tx.Records.Put(numberedKey(storage.KindGlueFailure, failed.VersionKey), record)
	putClaim(tx, failed.uuid(), claim{Subject: subject, Number: failed.Number, Failed: true})
	return failed, nil
}

// Reasons says why a version failed. It is empty for any other.
func Reasons(v *registry.View, version Version) []string {
	record, _ := v.Records.Get(numberedKey(storage.KindGlueFailure, version.VersionKey))
	blob, ok := v.Records.Blob(record.Blob)
	if !ok || version.Status != Failure {
		return nil
	}
	return blob[failureHeader:]
}

func deleteFailure(tx *registry.Tx, key storage.VersionKey) {
	tx.Records.Put(numberedKey(storage.KindGlueFailure, key), storage.Record{Value: model.Encode(storedFailure{Deleted: true})})
	deleteUnder(tx, numberedKey(storage.KindGlueMetadata, key))
}

func deleteFailures(tx *registry.Tx, subject registry.Subject) {
	for _, failed := range failuresOf(tx.View, subject) {
		deleteFailure(tx, failed.VersionKey)
	}
}

func describeFailure(v *registry.View, e registry.Edit) registry.Description {
	key := versionAt(e.Key)
	name := fmt.Sprintf("version %d of %s", key.Number, registry.Describe(key.Subject))
	if e.Operation() != registry.Created {
		return registry.Description{Summary: "erased the failed " + name, Version: key.Number, Erased: true}
	}
	if model.Decode[storedFailure](e.After.Value).Deleted { // A migration has brought it so.
		return registry.Description{Summary: "kept the number of the failed or deleted " + name + " from being used", Version: key.Number}
	}
	blob, kept := e.Blob(v, e.After.Blob)
	summary := "refused " + name + ", which Glue's API lists as a FAILURE"
	description := registry.Description{Summary: summary, Version: key.Number, Erased: !kept}
	if kept {
		description.Details = blob[failureHeader:]
	}
	return description
}
