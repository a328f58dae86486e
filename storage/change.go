package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// Change is one write: everything in it happened at once.
type Change struct {
	// Revision counts the changes from 1, without gaps. Clients see
	// [Snapshot.PublicRevision] of it.
	Revision uint64
	// Time has millisecond precision and never runs backwards.
	Time time.Time
	// Token is random, and tells apart two histories of equal length.
	Token Token
	Intent
	Edits []Edit
}

// Token identifies a change.
type Token [16]byte

// Intent says who made a change and why.
type Intent struct {
	Actor string
	// Action is a short verb, such as "register".
	Action  string
	Message string
}

// Edit is one record before and after a change. Nil means absent.
type Edit struct {
	Key           Key
	Before, After *Record
}

// encode lays a change out as the file, a backup and a cluster's log hold it:
//
//	format | revision | time | token | actor | action | message | edits...
func (c Change) encode(b []byte) []byte {
	b = binary.AppendUvarint(b, changeFormat)
	b = binary.AppendUvarint(b, c.Revision)
	b = binary.AppendVarint(b, c.Time.UnixMilli())
	b = append(b, c.Token[:]...)
	b = appendString(b, c.Actor)
	b = appendString(b, c.Action)
	b = appendString(b, c.Message)
	for _, edit := range c.Edits {
		b = appendString(b, string(edit.Key))
		b = appendOptionalRecord(b, edit.Before)
		b = appendOptionalRecord(b, edit.After)
	}
	return b
}

// usualChangeBytes is room for the encoding of a change with a few edits.
const usualChangeBytes = 256

// sealed is the change's encoding with its checksum, as the file and the log store it.
func (c Change) sealed() []byte {
	value := c.encode(unsealed(usualChangeBytes))
	return seal(revisionKey(c.Revision), value)
}

func appendOptionalRecord(b []byte, record *Record) []byte {
	b = appendBool(b, record != nil)
	if record == nil {
		return b
	}
	return record.appendTo(b)
}

var errChangeCutShort = errors.New("a change is cut short")

// decodeChange undoes encode. It refuses, with ErrNewerFormat, a change that
// this release cannot apply.
func decodeChange(encoded []byte) (Change, error) {
	d := decoder{rest: encoded}
	if format := d.uint(); format > changeFormat {
		return Change{}, fmt.Errorf("%w: a change has format %d", ErrNewerFormat, format)
	}
	c := d.changeHeader()
	for d.more() {
		edit := Edit{Key: Key(d.string()), Before: d.optionalRecord(), After: d.optionalRecord()}
		if !d.broken && !edit.Key.Kind().known() {
			return Change{}, fmt.Errorf("%w: change %d has a record of the unknown kind %q",
				ErrNewerFormat, c.Revision, rune(edit.Key.Kind()))
		}
		c.Edits = append(c.Edits, edit)
	}
	if d.broken {
		return Change{}, errChangeCutShort
	}
	return c, nil
}

// changeHeader reads what lies between a change's format and its edits.
func (d *decoder) changeHeader() Change {
	c := Change{Revision: d.uint(), Time: time.UnixMilli(d.int()).UTC()}
	d.fill(c.Token[:])
	c.Intent = Intent{Actor: d.string(), Action: d.string(), Message: d.string()}
	return c
}

func (d *decoder) optionalRecord() *Record {
	if !d.bool() {
		return nil
	}
	return new(d.record())
}

func revisionKey(revision uint64) []byte {
	return binary.BigEndian.AppendUint64(nil, revision)
}
