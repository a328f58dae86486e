package registry

import (
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// ContextKind declares the records of contexts. Each holds the context's id counter,
// and whether the context is listed.
//
// Most edits only move a counter during a registration, and are hidden. The history
// shows two: the deletion of a context, and a restore from a backup, which moves the
// counter that all future contexts start from.
var ContextKind = &Kind{
	ID:      storage.KindContext,
	Name:    "context",
	Scope:   scopeOfContextEdit,
	MayRead: MayReadSettings,
	Describe: func(_ *View, e Edit) Description {
		if deletesContext(e.Edit) {
			return Description{Summary: "deleted " + Describe(e.Scope())}
		}
		return Description{Summary: "moved the ids of all contexts ahead"}
	},
	Undo: func(e Edit) UndoRule {
		if deletesContext(e.Edit) {
			return UndoReverts
		}
		return UndoRefuses
	},
	Hidden: func(e storage.Edit) bool {
		return !deletesContext(e) && scopeOfContextEdit(e) != Everywhere
	},
	Classify: func(e storage.Edit) Operation {
		if deletesContext(e) {
			return Removed
		}
		return Updated
	},
	Migration: &Migration{Noun: "context", Export: exportContext, InStatus: true},
}

func scopeOfContextEdit(e storage.Edit) Subject { return storage.NewSubject(e.Key.Parts()[0], "") }

// deletesContext reports whether an edit takes a context off the list. The record of a
// deleted context stays, because its id counter must.
func deletesContext(e storage.Edit) bool {
	wasListed := e.Before != nil && e.Before.Context(e.Key).Listed
	isListed := e.After != nil && e.After.Context(e.Key).Listed
	return wasListed && !isListed
}

// ContextItem is a context and its id counter as an [Item].
type ContextItem struct {
	Name   string `json:"name"`
	Listed bool   `json:"listed"`
	LastID int32  `json:"lastId"`
}

func exportContext(_ *View, key storage.Key, record storage.Record) (Item, error) {
	return new(ContextItem(record.Context(key))), nil
}

// Key implements [Item].
func (it *ContextItem) Key() storage.Key { return storage.KindContext.Key(it.Name) }

// Owner implements [Item].
func (it *ContextItem) Owner() Subject { return storage.NewSubject(it.Name, "") }

// Describe implements [Item].
func (it *ContextItem) Describe() string { return "the id counter of " + Describe(it.Owner()) }

// Outline implements [Item].
func (it *ContextItem) Outline() string { return fmt.Sprintf("the last id %d", it.LastID) }

// Canonicalize implements [Item].
func (it *ContextItem) Canonicalize() error {
	validName := strings.HasPrefix(it.Name, ".") && !strings.Contains(it.Name, ":")
	if !validName || it.LastID < 0 {
		return errors.New("a context's name starts with a dot and has no colon, and its ids start at 0")
	}
	return nil
}

// Same implements [Item].
func (it *ContextItem) Same(other Item) bool { return *it == *other.(*ContextItem) }

// Import implements [Item]. It may list the context and raise its counter, but never
// does the reverse, so that no id is handed out twice.
func (it *ContextItem) Import(tx *Tx) error {
	context := tx.Records.Context(it.Name)
	context.Listed = context.Listed || it.Listed
	context.LastID = max(context.LastID, it.LastID)
	tx.Records.PutContext(context)
	return nil
}

// Remove implements [Item]. It always fails.
func (it *ContextItem) Remove(*Tx) error {
	return errcode.Unprocessable.Errorf("An id counter cannot be removed, since its ids would be handed out again.")
}
