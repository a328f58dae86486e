package registry

import "github.com/schemaregistry/schema-registry/storage"

// Migration is the part of a [Kind] that lets a migration copy its records.
type Migration struct {
	// Noun counts the items in a report, as in "1 config". Its plural adds an "s".
	Noun string
	// Export reads a record as an item. [Item.Import] is the reverse.
	Export func(v *View, key storage.Key, record storage.Record) (Item, error)
	// InStatus is set if Confluent's routes cannot list the items, so that the
	// migration's status has to.
	InStatus bool
}

// Item is a record in the form in which a migration carries it between registries.
// Each migrated [Kind] has one implementation, a pointer to a struct with JSON tags.
type Item interface {
	// Key is the key of the item's record.
	Key() storage.Key
	// Owner is the subject or context that the item belongs to, or [Everywhere].
	Owner() Subject
	// Describe names the item in a message, as in `version 2 of subject "orders"`.
	Describe() string
	// Outline says enough of the value to tell it from another with the same key. It
	// is empty if the value may be secret.
	Outline() string
	// Canonicalize validates an item that came from outside, and rewrites it in place
	// as this registry would store it. Its error completes "Cannot store the item:".
	Canonicalize() error
	// Same reports whether another canonical item with the same key means the same.
	// It ignores what Confluent's routes cannot carry, such as timestamps.
	Same(other Item) bool
	// Import stores the item as it is, since the source has already applied the rules.
	Import(tx *Tx) error
	// Remove deletes the item's record, likewise without applying the rules.
	Remove(tx *Tx) error
}

// TimedItem is an [Item] that keeps its timestamp when it is imported.
type TimedItem interface {
	// WrittenAt is in milliseconds since the epoch, or 0 if the source did not say.
	WrittenAt() int64
}

// ErasableItem is an [Item] whose loss the history cannot make good.
type ErasableItem interface {
	// ErasedBy reports whether replacing the item with next destroys something for
	// good. A nil next stands for removing the item.
	ErasedBy(next Item) bool
}
