package storage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// ErrIDsUsedUp means that a restore cannot skip as many ids as it has to, because ids
// are 32-bit numbers.
var ErrIDsUsedUp = errors.New("the ids would run out")

// idRoom is how many ids a restore leaves to the copy before it, in each context.
const idRoom = 1_000_000

// defaultSkip is the least number of ids to skip for a backup of some age. It grows with
// the age, which separates two restores of one backup that know nothing of each other.
//
// It grows fast at first, when a backup is most likely to be restored twice in a hurry.
// Ids would last less than a month at that rate. At the later one they last 17 years.
func defaultSkip(age time.Duration) int64 {
	const (
		earlyPerSecond = 1000
		laterPerSecond = 4
	)
	early := min(max(age, 0), time.Hour)
	later := max(age-time.Hour, 0)
	return idRoom + int64(early.Seconds()*earlyPerSecond) + int64(later.Seconds()*laterPerSecond)
}

// skipAhead ends a restore with the change that skips ids and revisions.
func (done *Restored) skipAhead(file *bolt.Tx, receipts receipts, o RestoreOptions) error {
	if o.SkipIDs != nil && *o.SkipIDs <= 0 {
		return nil
	}
	base := snapshotOf(file)
	// All counters move by the same amount, and that of unused contexts starts at 0. So it
	// is the total that the restores in this history have skipped.
	skipped := int64(base.Context(unusedContexts).LastID)
	total, err := done.chooseTotal(skipped, receipts, o.SkipIDs)
	if err != nil {
		return err
	}
	done.SkippedIDs = int32(total - skipped)

	tx := newTx(base, base.nextChangeTime(), false)
	lastDefaultID := base.Context(DefaultContext).LastID
	for _, c := range slices.Collect(base.Contexts()) {
		if c.Listed && c.LastID > lastDefaultID && !o.KeepFallThrough {
			done.Shadowed = append(done.Shadowed, c.Name)
		}
		c.LastID = int32(min(int64(c.LastID)+int64(done.SkippedIDs), math.MaxInt32))
		if c.LastID == math.MaxInt32 {
			done.Exhausted = append(done.Exhausted, c.Name)
		}
		tx.PutContext(c)
	}

	// No registry makes a change in every microsecond, so no other copy has reached this
	// revision. It stays below 2^53, and so exact in JavaScript, until the year 2255.
	public := max(uint64(time.Now().UnixMicro()), base.PublicRevision(base.revision+1))
	restoration := Restoration{DistrustsFallThrough: !o.KeepFallThrough, revisionOffset: public - (base.revision + 1)}
	tx.Put(KindContext.Key(unusedContexts), restoration.record(int32(total)))

	message := fmt.Sprintf("Restored at revision %d; every context skips %d ids.",
		base.PublicRevision(base.revision), done.SkippedIDs)
	intent := Intent{Actor: o.Actor, Action: "restore", Message: message}
	return apply(file, tx.change(intent, tx.Edits()), nil, nil)
}

// chooseTotal decides how many ids will have been skipped in all, given the number that
// the backup's history has skipped already, and leaves a receipt for it.
func (done *Restored) chooseTotal(skipped int64, receipts receipts, asked *int32) (total int64, err error) {
	if asked != nil {
		total = min(skipped+int64(*asked), math.MaxInt32)
		if total == math.MaxInt32 {
			return total, nil // This copy hands out no ids, so later ones need not pass it.
		}
		err = receipts.add(total)
	} else {
		var age time.Duration
		if !done.Time.IsZero() {
			age = time.Since(done.Time)
		}
		total, err = receipts.claim(skipped, defaultSkip(age))
	}
	if err != nil && receipts.optional && !errors.Is(err, ErrIDsUsedUp) {
		done.NoReceipt = err
		return total, nil
	}
	done.Receipts = receipts.dir
	return total, err
}
