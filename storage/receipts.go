package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// receiptsFolder is where restores leave their receipts by default, beside the backup.
const receiptsFolder = "restore-receipts"

// ErrNoReceipt means that a restore could not read or write its folder of receipts.
var ErrNoReceipt = errors.New("the restore could not leave a receipt")

// receipts is what the restores of one registry know of each other, since a backup cannot
// tell that it has been restored before. A receipt is an empty file, named after the
// registry's UUID and the total number of ids that the restored copy has skipped.
type receipts struct {
	dir      string // empty if the backup is a pipe and no folder was named
	registry string
	// optional is set for the default folder, which may well be read-only.
	optional bool
}

// receiptsFor returns the receipts in dir, or without one those beside the backup.
func receiptsFor(backup, dir, registry string) receipts {
	// The UUID comes from the backup, and must not lead out of the folder.
	r := receipts{dir: dir, registry: filepath.Base(registry), optional: dir == ""}
	if dir != "" {
		return r
	}
	backup, _ = filepath.EvalSymlinks(backup) // Stat fails too if this does.
	if info, err := os.Stat(backup); err == nil && info.Mode().IsRegular() {
		r.dir = filepath.Join(filepath.Dir(backup), receiptsFolder)
	}
	return r
}

// claim leaves a receipt for a total that is at least skip past what the backup's history has
// skipped, and idRoom past every earlier receipt. With [ErrNoReceipt] it still returns the
// best total that it knows.
func (r receipts) claim(skipped, skip int64) (int64, error) {
	const maxTotal = math.MaxInt32 - idRoom
	for {
		earlier, readErr := r.totals()
		highest := slices.Max(append(earlier, skipped))
		total := max(skipped+skip, highest+idRoom)
		if total > maxTotal {
			return 0, fmt.Errorf("%w: the copy would have to start at the id %d to pass all earlier ones, and ids end at %d",
				ErrIDsUsedUp, total+1, math.MaxInt32)
		}
		if readErr != nil {
			return total, readErr
		}
		err := r.create(total)
		if errors.Is(err, fs.ErrExist) {
			continue // A concurrent restore chose the same total.
		}
		if err != nil {
			// The next restore will read the same receipts. Only the skip, which grows with
			// the clock, can keep it from choosing the same total.
			return min(highest+skip, maxTotal), err
		}
		// Of two concurrent restores, at least one sees the other's receipt now. If that
		// is too near, it tries again further on.
		all, err := r.totals()
		tooNear := func(other int64) bool { return other != total && max(other-total, total-other) < idRoom }
		if err != nil || !slices.ContainsFunc(all, tooNear) {
			return total, err
		}
	}
}

// add leaves a receipt for a total that the operator chose.
func (r receipts) add(total int64) error {
	if err := r.create(total); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// totals reads the registry's receipts.
func (r receipts) totals() ([]int64, error) {
	files, err := os.ReadDir(r.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %w", ErrNoReceipt, err)
	}
	var totals []int64
	for _, file := range files {
		digits, ours := strings.CutPrefix(file.Name(), r.registry+".")
		if total, err := strconv.ParseInt(digits, 10, 32); ours && err == nil {
			totals = append(totals, total)
		}
	}
	return totals, nil
}

// create writes a receipt durably. It fails with fs.ErrExist if there is one for the total.
func (r receipts) create(total int64) error {
	if r.dir == "" {
		return fmt.Errorf("%w: the backup is in no folder", ErrNoReceipt)
	}
	// Receipts hold no secret, and the next restore may be another user's.
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		//nolint:errorlint // Not wrapped, since fs.ErrExist would be taken for a receipt.
		return fmt.Errorf("%w: %v", ErrNoReceipt, err)
	}
	name := fmt.Sprintf("%s.%d", r.registry, total)
	file, err := os.OpenFile(filepath.Join(r.dir, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = errors.Join(file.Close(), syncDir(r.dir), syncDir(filepath.Dir(r.dir)))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoReceipt, err)
	}
	return nil
}
