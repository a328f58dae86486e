package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// The search for reused numbers and names reads a subject's newest versions, up to these bounds.
const (
	maxPastVersions = 250
	maxPastBytes    = 8 << 20
)

// NeedsPast reports whether a warning depends on versions before the latest, whatever the level.
func NeedsPast(id string) bool {
	return id == nameReused.ID || id == fieldNumberReused || id == enumNumberReused
}

// past reads the earlier versions that warnings need and the level does not. A plain
// registration never makes one, unless its policy refuses such a warning.
type past struct {
	verdict *Verdict
	source  Source
}

// gatherChecks adds the checks whose warnings will be reported, or are refused.
func (p past) gatherChecks() error {
	v := p.verdict
	wanted := func(ids ...string) bool {
		return p.source.Reported() || slices.ContainsFunc(ids, v.Terms.refuses)
	}
	reuseIDs := []string{nameReused.ID}
	_, numbered := v.Sent.(compat.Numberer)
	if numbered {
		reuseIDs = append(reuseIDs, fieldNumberReused, enumNumberReused)
	}
	if wanted(reuseIDs...) {
		if err := p.addReuseCheck(reuseIDs); err != nil {
			return err
		}
	}
	// A plain registration needs to know what was not searched only for the fix of a refusal.
	if numbered && (p.source.Reported() || len(v.Findings) > 0 || v.Terms.canRefuse()) {
		v.pastUnread = !wanted(reuseIDs...) && p.hasSeveralVersions()
		if archive, ok := p.source.(Archive); ok && archive.HasDeleted() {
			v.addGap("Soft-deleted versions were not searched for reused numbers and names.")
		}
	}
	if wanted(breakAllowed.ID, tagRemoved.ID) {
		return p.addPreviousChecks()
	}
	return nil
}

// hasSeveralVersions reports whether any version comes before the latest. It parses none.
func (p past) hasSeveralVersions() bool {
	count := 0
	for range p.source.Versions() {
		count++
		if count > 1 {
			return true
		}
	}
	return false
}

// addReuseCheck reads the versions of the schema's compatibility group, newest first.
func (p past) addReuseCheck(ids []string) error {
	v := p.verdict
	var versions []compat.Version
	var keys []string
	count, bytes := 0, 0
	for earlier, err := range inGroup(v.Config, v.Metadata, p.source.Versions()) {
		if err != nil {
			return err
		}
		if count == maxPastVersions || bytes > maxPastBytes {
			v.addGap("The history is long, so version %d and those before it were not searched for reused numbers and names.",
				earlier.Number())
			break
		}
		count++
		version, readable, err := p.parse(earlier)
		if err != nil {
			return err
		}
		if readable && version.Schema.Format().Name() == v.Sent.Format().Name() {
			versions = append(versions, version)
			keys = append(keys, p.keyOf(earlier))
			bytes += storedSize(version.Schema)
		}
	}
	v.older = versions
	if len(versions) < 2 {
		return nil
	}
	rules := slices.DeleteFunc(slices.Concat(Rules(), v.Sent.Format().Rules()), func(r compat.Rule) bool {
		return !slices.Contains(ids, r.ID)
	})
	v.Terms.Checks = append(v.Terms.Checks, Check{
		Key:      "reuse " + strings.Join(keys, " "),
		Advisory: true,
		Rules:    rules,
		Run:      reuseSearch{versions: versions, transitive: v.Config.Level.Transitive()}.run,
	})
	return nil
}

// storedSize is the length of a schema's text and of those that it refers to.
func storedSize(schema compat.Schema) int {
	size := len(schema.Text())
	for _, imported := range schema.Source().Imports {
		size += len(imported.Text)
	}
	return size
}

// addPreviousChecks adds the checks against the version that the schema follows.
func (p past) addPreviousChecks() error {
	v := p.verdict
	earlier, startsGroup, err := p.previous()
	if earlier == nil || err != nil {
		return err
	}
	previous, readable, err := p.parse(earlier)
	if !readable || err != nil {
		return err
	}
	metadata, err := earlier.Metadata()
	if err != nil {
		return err
	}
	checks := []Check{tagCheck(previous, metadata, v.Metadata)}
	if startsGroup || v.Config.Level == compat.None {
		checks = append(checks, breakCheck(previous, v.Config))
	}
	for _, check := range checks {
		check.Key += " " + p.keyOf(earlier)
		v.Terms.Checks = append(v.Terms.Checks, check)
	}
	return nil
}

// previous finds the latest version in the schema's compatibility group. If the schema
// starts a group, it finds the subject's latest version, and for a first version nil.
func (p past) previous() (earlier Earlier, startsGroup bool, err error) {
	earlier, err = first(inGroup(p.verdict.Config, p.verdict.Metadata, p.source.Versions()))
	if earlier != nil || err != nil {
		return earlier, false, err
	}
	earlier, err = first(p.source.Versions())
	return earlier, true, err
}

// parse reads a version. One that is invalid, or that refers to a subject which the caller
// may not read, gets a note and does not fail the verdict, which does not need it.
func (p past) parse(earlier Earlier) (version compat.Version, readable bool, err error) {
	version.Number = int(earlier.Number())
	for _, covered := range p.verdict.History.Versions {
		if covered.Number == version.Number {
			return covered, true, nil
		}
	}
	version.Schema, err = earlier.Parse()
	if errcode.Of(err) != 0 {
		p.verdict.addGap("Version %d cannot be read, so there are no warnings about it.", version.Number)
		return version, false, nil
	}
	return version, err == nil, err
}

// keyOf stands for a version in the key of a check.
func (p past) keyOf(earlier Earlier) string {
	key := strconv.Itoa(int(earlier.Number()))
	if memo, ok := p.source.(Memo); ok {
		key += fmt.Sprintf(":%x", memo.KeyOf(earlier))
	}
	return key
}
