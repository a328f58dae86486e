package observed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
)

const (
	// maxUnflushedBytes bounds what one table keeps in memory, counted as it would be stored.
	maxUnflushedBytes = 8 << 20
	// digestBytes is how much of a group's or a key's SHA-256 goes into a row's key.
	digestBytes = 12
)

// Spec describes a table.
type Spec[T any] struct {
	// Name is a short word of letters and hyphens. It is stored, so it never changes.
	Name string
	// Merge joins two values of one key, without altering either. Nodes flush in any order,
	// so it should compare times that the values carry. If it is nil, the added value wins.
	Merge func(kept, added T) T
	// MaxBytes bounds the stored rows. Beyond it, those that were noted longest ago are dropped.
	MaxBytes int
	// MaxPerGroup, unless it is 0, bounds the rows of each group in the same way.
	MaxPerGroup int
}

// Table holds values by group and key. A group, usually a subject, is what is read
// together. Both may be any text. Only their digests are stored, so a value must carry
// the names that its readers need.
type Table[T any] struct {
	store *Store
	spec  Spec[T]

	mu        sync.Mutex // guards the rest
	unflushed unflushed[T]
	// begun is set once the backend is known to have the table's state.
	begun bool
}

// unflushed is what a table has in memory.
type unflushed[T any] struct {
	// groups has the notes by the prefix of their group, and then by the key of their row.
	groups map[string]map[string]note[T]
	bytes  int
	lost   loss
	// declared is when the table was made. It is zero once the first notes have been flushed.
	declared time.Time
}

// began is when the coverage starts of a table that the backend lacks. The first flush may come
// late, and until then memory has all that was noted.
func (u *unflushed[T]) began() time.Time {
	if u.declared.IsZero() {
		return time.Now()
	}
	return u.declared
}

type note[T any] struct {
	value T
	// noted is in Unix microseconds.
	noted int64
}

// NewTable declares a table of a store.
func NewTable[T any](store *Store, spec Spec[T]) *Table[T] {
	if spec.Merge == nil {
		spec.Merge = func(_, added T) T { return added }
	}
	t := &Table[T]{store: store, spec: spec, unflushed: unflushed[T]{declared: time.Now()}}
	store.flushing.Lock()
	defer store.flushing.Unlock()
	store.tables = append(store.tables, t)
	return t
}

// A table's rows have these keys:
//
//	name "."                                             its state
//	name "/" digest of the group, digest of the key      a value
func (t *Table[T]) stateKey() string                { return t.spec.Name + "." }
func (t *Table[T]) prefix() string                  { return t.spec.Name + "/" }
func (t *Table[T]) groupPrefix(group string) string { return t.prefix() + digest(group) }
func (t *Table[T]) rowKey(group, key string) string { return t.groupPrefix(group) + digest(key) }

func groupOf(rowKey string) string { return rowKey[:len(rowKey)-digestBytes] }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:digestBytes])
}

// Note merges a value into a row, in memory. It never waits for the backend. If memory
// is full the value is dropped, and the table's [Coverage] says so.
func (t *Table[T]) Note(group, key string, value T) {
	rowKey := t.rowKey(group, key)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.add(rowKey, note[T]{value: value, noted: time.Now().UnixMicro()})
	if t.unflushed.bytes > maxUnflushedBytes/2 {
		t.store.Hurry()
	}
}

// add is called with the mutex locked.
func (t *Table[T]) add(rowKey string, added note[T]) {
	u := &t.unflushed
	group := groupOf(rowKey)
	if kept, ok := u.groups[group][rowKey]; ok {
		u.groups[group][rowKey] = note[T]{value: t.spec.Merge(kept.value, added.value), noted: max(kept.noted, added.noted)}
		return
	}
	if u.bytes >= maxUnflushedBytes {
		u.lost.add(loss{Rows: 1, Until: added.noted})
		return
	}
	if u.groups == nil {
		u.groups = map[string]map[string]note[T]{}
	}
	if u.groups[group] == nil {
		u.groups[group] = map[string]note[T]{}
	}
	u.groups[group][rowKey] = added
	u.bytes += encodeRow(rowKey, added).cost()
}

// NoteGap says that something happened at a time and was not noted, so the table's
// [Coverage] starts only then.
func (t *Table[T]) NoteGap(at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unflushed.lost.add(loss{Until: at.UnixMicro()})
}

// Get reads one value.
func (t *Table[T]) Get(ctx context.Context, group, key string) (value T, found bool, err error) {
	rowKey := t.rowKey(group, key)
	values, _, err := t.read(ctx, []string{rowKey}, func(u *unflushed[T], visit func(string, note[T])) {
		if n, ok := u.groups[groupOf(rowKey)][rowKey]; ok {
			visit(rowKey, n)
		}
	})
	if len(values) == 0 {
		return value, false, err
	}
	return values[0], true, nil
}

// Groups reads the values of some groups, in no order.
func (t *Table[T]) Groups(ctx context.Context, groups ...string) ([]T, Coverage, error) {
	prefixes := make([]string, len(groups))
	for i, group := range groups {
		prefixes[i] = t.groupPrefix(group)
	}
	slices.Sort(prefixes)
	prefixes = slices.Compact(prefixes)
	return t.read(ctx, prefixes, func(u *unflushed[T], visit func(string, note[T])) {
		for _, prefix := range prefixes {
			for rowKey, n := range u.groups[prefix] {
				visit(rowKey, n)
			}
		}
	})
}

// All reads every value, in no order. It may take [Spec.MaxBytes] of memory, twice.
func (t *Table[T]) All(ctx context.Context) ([]T, Coverage, error) {
	return t.read(ctx, []string{t.prefix()}, (*unflushed[T]).each)
}

func (u *unflushed[T]) each(visit func(rowKey string, n note[T])) {
	for _, notes := range u.groups {
		for rowKey, n := range notes {
			visit(rowKey, n)
		}
	}
}

// selector visits the notes that belong to a read.
type selector[T any] func(u *unflushed[T], visit func(rowKey string, n note[T]))

// read merges the stored rows under some prefixes with the selected notes.
func (t *Table[T]) read(ctx context.Context, prefixes []string, selected selector[T]) ([]T, Coverage, error) {
	if err := reachable(ctx); err != nil {
		return nil, Coverage{}, err
	}
	t.store.flushing.RLock()
	defer t.store.flushing.RUnlock()
	rows, err := t.store.config.Backend.Read(ctx, append(prefixes, t.stateKey()))
	if err != nil {
		return nil, Coverage{}, unavailable(err)
	}
	values := make(map[string]T, len(rows))
	for _, row := range rows {
		if row.Key == t.stateKey() {
			continue
		}
		values[row.Key], err = decode[T](row)
		if err != nil {
			return nil, Coverage{}, unavailable(err)
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	current, stored := t.stateAmong(rows, t.unflushed.began())
	t.begun = stored // If the backend has lost its rows, the next flush begins anew.
	current.Lost.add(t.unflushed.lost)
	selected(&t.unflushed, func(rowKey string, n note[T]) {
		if kept, ok := values[rowKey]; ok {
			n.value = t.spec.Merge(kept, n.value)
		}
		values[rowKey] = n.value
	})
	return slices.Collect(maps.Values(values)), current.coverage(), nil
}

// Update replaces a stored value at once, and atomically across nodes. fn gets nil if there
// is none, and returns nil to delete it. An error of fn needs an error code, and leaves the
// value as it is. Use either Update or [Table.Note] for a row, since fn sees no unflushed note.
func (t *Table[T]) Update(ctx context.Context, group, key string, fn func(kept *T) (*T, error)) error {
	rowKey := t.rowKey(group, key)
	return t.store.update(ctx, func(tx Tx) ([]Row, error) {
		e, err := t.beginEdit(tx, []string{rowKey}, time.Now())
		if err != nil {
			return nil, err
		}
		var kept *T
		if row, ok := e.before[rowKey]; ok {
			// A value that cannot be decoded counts as missing, so that it can be replaced.
			if value, err := decode[T](row); err == nil {
				kept = &value
			}
		}
		next, err := fn(kept)
		switch {
		case err != nil:
			return nil, err
		case next == nil:
			e.set(Row{Key: rowKey})
		default:
			e.set(encodeRow(rowKey, note[T]{value: *next, noted: time.Now().UnixMicro()}))
		}
		return t.finishEdit(tx, e)
	})
}

// Put stores a value at once, in place of the stored one.
func (t *Table[T]) Put(ctx context.Context, group, key string, value T) error {
	return t.Update(ctx, group, key, func(*T) (*T, error) { return &value, nil })
}

// Delete removes a stored value at once.
func (t *Table[T]) Delete(ctx context.Context, group, key string) error {
	return t.Update(ctx, group, key, func(*T) (*T, error) { return nil, nil })
}

func encodeRow[T any](key string, n note[T]) Row {
	value := []byte(model.Encode(n.value))
	return Row{Key: key, Noted: n.noted, Value: value, Size: len(value)}
}

func decode[T any](row Row) (value T, err error) {
	if err := json.Unmarshal(row.Value, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return value, fmt.Errorf("the row %q cannot be decoded: %w", row.Key, err)
	}
	return value, nil
}
