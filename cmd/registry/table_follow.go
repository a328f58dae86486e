package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// firstRetry is how long --follow waits after a failure. The wait doubles up to [longestPoll].
const firstRetry = time.Second

// follow visits the table whenever the subject changes, until it is interrupted. It also does so
// after each poll that brings no change, which catches what others do to the table.
//
// A failure of the first visit ends it, since that is likely a wrong flag. Later ones are retried.
func (l *liveTable) follow(ctx context.Context, std streams, registry *client.Client) error {
	f := &follower{liveTable: l, std: std, registry: registry, filter: client.ChangeFilter{Subject: l.Subject}}
	wait := firstRetry
	for {
		err := f.round(ctx)
		_, lacksTable := errors.AsType[*noTableError](err)
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			wait = firstRetry
			continue
		case f.printed == nil && !lacksTable:
			return err
		}
		fmt.Fprintf(std.err, "warning: %s; trying again in %v\n", terminal.Line(withoutPasswords(err.Error())), wait)
		// The login may have been replaced, and after a restore the registry refuses the cursor.
		l.disconnect()
		f.filter.After = ""
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
		wait = min(2*wait, longestPoll)
	}
}

// follower is the state of --follow.
type follower struct {
	*liveTable
	std      streams
	registry *client.Client
	// filter selects the subject's changes. Its After is the cursor, which is empty at a start.
	filter client.ChangeFilter
	// printed is the drift that was left at the last report.
	printed *table.Drift
}

// round waits for a change, visits the table, and reports what is new. At a start it only takes
// the cursor. It does so before the visit, so that no change can fall between the two.
func (f *follower) round(ctx context.Context) error {
	wait := f.Remote.pollWait()
	if f.filter.After == "" {
		wait = 0
	}
	page, err := f.registry.AwaitChanges(ctx, f.filter, wait)
	if err != nil {
		return err
	}
	f.filter.After = strconv.FormatUint(page.Cursor, 10)

	drift, err := f.visit(ctx)
	if err != nil {
		return err
	}
	f.filter.Subject = drift.Subject // The feed does not follow an alias.
	if f.Live.Sync {
		f.Since = "" // It spoke of the table as it was before the first sync.
	}
	if reflect.DeepEqual(&drift, f.printed) {
		return nil
	}
	err = f.printDrift(f.std, drift)
	drift.Mended = nil
	f.printed = &drift
	return err
}
