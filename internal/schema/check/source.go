package check

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// Source is the subject that a schema is proposed for.
type Source interface {
	// Config is the config that applies to the subject.
	Config() model.Config
	// Versions lists the live versions, newest first. [Judge] reads only as far
	// as it must, and may start again.
	Versions() iter.Seq2[Earlier, error]
	// Demand adds what the subject's policy asks for to a verdict's terms.
	Demand(*Verdict) error
	// Reported says whether [Verdict.Report] will be called. If so, [Judge] also reads
	// the versions that only warnings need, since the verdict keeps no source.
	Reported() bool
}

// Floored is implemented by a [Source] whose subject may have floors.
type Floored interface {
	Source
	// Floors lists those that bind the subject, the widest first.
	Floors() ([]model.ScopedFloor, error)
	// Enforce adds what a floor's warnings and tables ask for to some terms.
	Enforce(model.Policy, *Terms) error
}

// Earlier is a version that the subject already has. Its parts are read only if
// the verdict needs them.
type Earlier interface {
	Number() int32
	Metadata() (*model.Metadata, error)
	// Parse reads the text with all that it refers to. A version that is there
	// but cannot be read gives an error with an errcode.Code.
	Parse() (compat.Schema, error)
}

// Archive is implemented by a [Source] that knows of soft-deleted versions.
type Archive interface {
	// HasDeleted reports whether the subject has any.
	HasDeleted() bool
}

// Checkpointed is implemented by a [Source] whose subject may have a checkpoint.
type Checkpointed interface {
	// Checkpoint is the oldest version that the subject's own level compares with, or 0.
	Checkpoint() int32
}

// Memo is implemented by a [Source] that judges the same schema several times,
// as a write to the store does, and wants the expensive parts done only once.
type Memo interface {
	// KeyOf is a digest of all that an earlier version's parse depends on.
	KeyOf(Earlier) Key
	// Remember returns what compute gave for this key before, or else calls it.
	Remember(key Key, compute func() (Comparison, error)) (Comparison, error)
}

// Key is a digest of all that a result depends on.
type Key [sha256.Size]byte

// keyOf puts the length before each part, so that no two lists of parts share a key.
func keyOf(parts []string) Key {
	var input []byte
	for _, part := range parts {
		input = binary.AppendUvarint(input, uint64(len(part)))
		input = append(input, part...)
	}
	return sha256.Sum256(input)
}
