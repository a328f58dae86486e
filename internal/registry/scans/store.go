package scans

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

// The bounds on disk. Beyond them, the topics that were scanned longest ago are dropped.
const (
	maxScanBytes   = 128 << 20
	maxReportBytes = 16 << 20
)

// Store keeps each topic's latest scan. It is safe for concurrent use.
//
// A scan is read only to resume from it. All questions are answered from the reports, which
// do not grow with the number of partitions.
type Store struct {
	scans   *observed.Table[Scan]
	reports *observed.Table[Report]
}

// NewStore declares the tables.
func NewStore(observations *observed.Store) *Store {
	return &Store{
		scans:   observed.NewTable(observations, observed.Spec[Scan]{Name: "scans", MaxBytes: maxScanBytes}),
		reports: observed.NewTable(observations, observed.Spec[Report]{Name: "scan-reports", MaxBytes: maxReportBytes}),
	}
}

// requireRead lets those see a topic's scan who may read its values' subject, or replace the scan.
func requireRead(caller registry.Caller, context string, topic Topic) error {
	if requireWrite(caller, context) == nil {
		return nil
	}
	return caller.Require(registry.Read, ownSubject(context, topic, Value))
}

// requireWrite asks for a grant on the whole context, since a topic can hold any subject's
// ids, and its scan decides whether that subject's changes and deletes are stopped.
func requireWrite(caller registry.Caller, context string) error {
	return caller.Require(registry.Configure, contextScope(context))
}

// Take replaces a topic's scan, unless dryRun is set, and returns its report.
func (s *Store) Take(ctx context.Context, r *registry.Registry, scan Scan, dryRun bool) (Report, error) {
	caller := registry.CallerOf(ctx)
	denied := requireWrite(caller, scan.Context)
	if dryRun {
		denied = requireRead(caller, scan.Context, scan.Topic)
	}
	if err := cmp.Or(denied, scan.validate()); err != nil {
		return Report{}, err
	}
	scan.Time = time.Now().UTC().Truncate(time.Millisecond)
	scan.Actor = caller.Name
	report := summarize(scan)
	if !dryRun {
		if err := s.replace(ctx, scan.Topic, &scan, &report); err != nil {
			return Report{}, err
		}
	}
	err := r.Read(ctx, func(v *registry.View) error {
		report = report.resolved(v)
		return nil
	})
	return report, err
}

// replace stores a topic's report and scan, or with nil removes them. If only the report is
// stored, the next scan resumes from an earlier offset and comes to the same result.
func (s *Store) replace(ctx context.Context, topic Topic, scan *Scan, report *Report) error {
	err := s.reports.Update(ctx, topic.Cluster, topic.Name, func(kept *Report) (*Report, error) {
		if kept == nil {
			return report, nil
		}
		return report, requireWrite(registry.CallerOf(ctx), kept.Context)
	})
	if err != nil {
		return err
	}
	return s.scans.Update(ctx, topic.Cluster, topic.Name, func(*Scan) (*Scan, error) { return scan, nil })
}

// Forget removes a topic's scan, if there is one.
func (s *Store) Forget(ctx context.Context, topic Topic) error {
	report, found, err := s.reports.Get(ctx, topic.Cluster, topic.Name)
	if err := cmp.Or(err, requireWrite(registry.CallerOf(ctx), report.Context)); err != nil || !found {
		return err
	}
	return s.replace(ctx, topic, nil, nil)
}

// Scan gives a topic's latest scan. That of a topic which was never scanned has only its name.
func (s *Store) Scan(ctx context.Context, topic Topic) (Scan, error) {
	scan, found, err := s.scans.Get(ctx, topic.Cluster, topic.Name)
	if err := cmp.Or(topic.Validate(), err); err != nil {
		return Scan{}, err
	}
	if !found {
		return Scan{Topic: topic, Partitions: []Partition{}}, nil
	}
	return scan, requireRead(registry.CallerOf(ctx), scan.Context, topic)
}

// Known is the reports of all topics at one moment. The zero value says that none was scanned.
type Known struct {
	reports []Report
	dropped int
}

// Known reads all reports. In a cluster that is a round trip, so call it once, before opening
// a view or a write, and ask the result about any number of subjects.
func (s *Store) Known(ctx context.Context) (Known, error) {
	reports, coverage, err := s.reports.All(ctx)
	slices.SortFunc(reports, func(a, b Report) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cluster, b.Cluster))
	})
	return Known{reports: reports, dropped: coverage.Dropped}, err
}

// Reports lists the reports that the caller may see, by topic. An empty field of like matches all.
func (k Known) Reports(v *registry.View, like Topic) iter.Seq[Report] {
	caller := registry.CallerOf(v.Context())
	return func(yield func(Report) bool) {
		for _, report := range k.reports {
			matches := cmp.Or(like.Cluster, report.Cluster) == report.Cluster && cmp.Or(like.Name, report.Name) == report.Name
			if matches && requireRead(caller, report.Context, report.Topic) == nil && !yield(report.resolved(v)) {
				return
			}
		}
	}
}
