package storage

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind is a family of records. The values are part of the file format.
type Kind byte

// The kinds of record, each with the parts of its key.
const (
	KindVersion     Kind = 'v' // subject, number
	KindContext     Kind = 'x' // context
	KindConfig      Kind = 'c' // scope
	KindValue       Kind = 'l' // digest of a config's large value
	KindMode        Kind = 'm' // scope
	KindPolicy      Kind = 'p' // scope or prefix
	KindFloor       Kind = 'f' // scope or prefix
	KindBreak       Kind = 'e' // subject, number
	KindColumns     Kind = 't' // subject, ...
	KindAssociation Kind = 'a' // index name, ...
	KindKEK         Kind = 'k' // name
	KindDEK         Kind = 'd' // KEK name, ...
	KindMigration   Kind = 'i' // name
	KindBlock       Kind = 'b' // subject, number, id
	KindNotice      Kind = 'n' // scope or prefix
	KindDeprecation Kind = 'o' // subject, number or 0, field
	KindConsumer    Kind = 'u' // subject, name
	KindWebhook     Kind = 'w' // name
	KindSource      Kind = 's' // subject, number
)

// The kinds of record that Glue's API adds.
const (
	KindGlueEntry    Kind = '1' // scope
	KindGlueVersion  Kind = '2' // subject, number
	KindGlueFailure  Kind = '3' // subject, number
	KindGlueMetadata Kind = '4' // subject, number, key, value
	KindGlueUUID     Kind = '5' // UUID
)

// Indexes are derived from versions while a change is applied. They are in no
// change, so a later format can rebuild them in another shape.
const (
	indexSubject  Kind = 'S' // subject: is a version live?
	indexHolder   Kind = 'H' // context, id, subject, number: deleted?, digest
	indexGUID     Kind = 'G' // GUID, context, id: digest
	indexReferrer Kind = 'R' // target, its number, context, id, subject, number: deleted?
)

// known reports whether this release can apply a change to a record of the kind.
func (k Kind) known() bool {
	switch k {
	case KindVersion, KindContext, KindConfig, KindValue, KindMode, KindPolicy, KindFloor, KindBreak, KindColumns,
		KindAssociation, KindKEK, KindDEK, KindBlock, KindSource, KindMigration,
		KindNotice, KindDeprecation, KindConsumer, KindWebhook:
		return true
	case KindGlueEntry, KindGlueVersion, KindGlueFailure, KindGlueMetadata, KindGlueUUID:
		return true
	default:
		return false
	}
}

// Key names a record by a kind and some parts. Keys sort part by part, and
// parts by UTF-16 code unit, as Confluent sorts names. A key with fewer parts
// serves as a prefix.
type Key string

// A key is its kind, then each part followed by endOfPart. The encoding makes
// bbolt's byte order equal to the order of UTF-16 code units:
//
//   - Inside a part, the bytes 0x00 to 0x02 are escaped, so a part's end sorts
//     before any character.
//   - UTF-16 sorts U+E000 to U+FFFF after the characters above U+FFFF, and UTF-8
//     before them. So their first bytes, 0xEE and 0xEF, are shifted up to 0xFD and
//     0xFE, which UTF-8 never uses.
const (
	endOfKey  = 0x00 // only in the bucket of past records, before the revision
	endOfPart = 0x01
	escape    = 0x02

	firstLateLead = 0xEE // the first byte of U+E000
	leadShift     = 0x0F
)

// Key builds a key from valid UTF-8 parts.
func (k Kind) Key(parts ...string) Key {
	var space [128]byte // Most keys fit, and so are built on the stack.
	key := append(space[:0], byte(k))
	for _, part := range parts {
		key = appendPart(key, part)
		key = append(key, endOfPart)
	}
	return Key(key)
}

// Starting is the prefix of the keys under k whose next part starts with text.
func (k Key) Starting(text string) Key {
	return Key(appendPart([]byte(k), text))
}

func appendPart(key []byte, part string) []byte {
	for i := range len(part) {
		switch b := part[i]; {
		case b <= escape:
			key = append(key, escape, b+escape)
		case b == firstLateLead || b == firstLateLead+1:
			key = append(key, b+leadShift)
		default:
			key = append(key, b)
		}
	}
	return key
}

// Kind is the family that the key belongs to.
func (k Key) Kind() Kind {
	if k == "" {
		return 0
	}
	return Kind(k[0])
}

// Parts undoes [Kind.Key].
func (k Key) Parts() []string {
	if k == "" {
		return nil
	}
	var parts []string
	rest := string(k[1:])
	for rest != "" {
		var part string
		part, rest = cutPart(rest)
		parts = append(parts, part)
	}
	return parts
}

// cutPart decodes the first part of a key whose kind has been cut off, and returns the
// other parts still encoded. It copies only a part that has escapes.
func cutPart(encoded string) (part, rest string) {
	part, rest, _ = strings.Cut(encoded, "\x01")
	for i := range len(part) {
		if part[i] == escape || part[i] >= firstLateLead+leadShift {
			return unescapePart(part), rest
		}
	}
	return part, rest
}

func unescapePart(encoded string) string {
	part := make([]byte, 0, len(encoded))
	for i := 0; i < len(encoded); i++ {
		switch b := encoded[i]; {
		case b == escape && i+1 < len(encoded):
			i++
			part = append(part, encoded[i]-escape)
		case b >= firstLateLead+leadShift:
			part = append(part, b-leadShift)
		default:
			part = append(part, b)
		}
	}
	return string(part)
}

// String shows the key to people.
func (k Key) String() string {
	return fmt.Sprintf("%c%q", k.Kind(), k.Parts())
}

// NumberPart formats a number that is not negative as eight hexadecimal digits, so that
// keys sort by its value.
func NumberPart(n int32) string {
	const digits = "0123456789abcdef"
	var part [8]byte
	for i := range part {
		digit := (n >> (4 * i)) & 0xF
		part[len(part)-1-i] = digits[digit]
	}
	return string(part[:])
}

// partNumber undoes NumberPart.
func partNumber(part string) int32 {
	n, err := strconv.ParseInt(part, 16, 32)
	if err != nil {
		panic(damaged("%q stands in a key for a number", part))
	}
	return int32(n)
}

// span is a range of keys. It includes from and excludes to.
type span struct{ from, to Key }

// under is the span of the keys that start with prefix. No key holds 0xFF.
func under(prefix Key) span {
	return span{from: prefix, to: prefix + "\xFF"}
}
