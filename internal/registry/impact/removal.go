package impact

import (
	"fmt"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/storage"
)

// CheckRemoval is the registry's hook that stops a delete: one without the notice that the
// policy demands, and one of a version in use if the policy or the request asks for that.
func (e Evidence) CheckRemoval(v *registry.View, subject registry.Subject, versions []storage.Version) error {
	notice := policy.NoticeOf(v, subject)
	demanded := policy.Refuses(v, subject, readers.InUse.ID)
	if notice.Period == 0 && !demanded && !v.ChecksUse() {
		return nil
	}
	at, err := now(v)
	if err != nil {
		return err
	}
	if err := checkNotice(v, versions, notice, at); err != nil {
		return err
	}
	if !demanded && !v.ChecksUse() {
		return nil
	}
	rule, err := e.checkUnused(v, subject, versions, at)
	switch {
	case errcode.Of(err) == 0:
		return err
	case !demanded:
		return errcode.RemoveAnyway.For(err)
	default:
		return errcode.Of(err).Errorf("%v The policy refuses %s. %s", err, rule.ID, rule.Fix)
	}
}

// checkUnused refuses the removal of versions that have users, and gives the rule that this breaks.
// If users were not looked for in full, it warns of that, or refuses where the policy says so.
func (e Evidence) checkUnused(v *registry.View, subject registry.Subject, versions []storage.Version, at time.Time) (compat.Rule, error) {
	numbers := make([]int32, len(versions))
	for i, version := range versions {
		numbers[i] = version.Number
	}
	slices.Sort(numbers)
	seen, err := e.observe(v, subject)
	if users := usersOfRemoved(v, subject, numbers, seen, at); len(users) > 0 {
		name := User.String
		if len(versions) == 1 {
			name = User.withRole
		}
		return readers.InUse, errcode.InUse.Errorf("%s is in use by %s.", describeRemoved(subject, versions), nameSome(users, name))
	}
	why := seen.blindSpotOf(numbers).String()
	if why == "" {
		return readers.InUse, err
	}
	message := fmt.Sprintf("%s may be in use: %s.", describeRemoved(subject, versions), why)
	if policy.Refuses(v, subject, readers.Unchecked.ID) {
		return readers.Unchecked, errcode.InUse.Errorf("%s", message)
	}
	v.NoteUncheckedUse(message)
	return readers.Unchecked, nil
}

func describeRemoved(subject registry.Subject, versions []storage.Version) string {
	if len(versions) == 1 {
		return fmt.Sprintf("Version %d of %s", versions[0].Number, registry.Describe(subject))
	}
	return "The " + registry.Describe(subject)
}

// usersOfRemoved lists who would miss some versions, whose numbers are sorted. Without a live
// version left, that is every declared consumer.
func usersOfRemoved(v *registry.View, subject registry.Subject, numbers []int32, seen observed, at time.Time) []User {
	isRemoved := func(u User) bool {
		_, found := slices.BinarySearch(numbers, u.Version)
		return found
	}
	_, staysLive := v.Records.Subject(subject)
	var users []User
	for _, c := range unexpired(consumer.Of(v, subject), at) {
		if user := declaredUser(c); isRemoved(user) || !staysLive {
			users = append(users, user)
		}
	}
	// A sentence names only the first few, and a crowd of clients must not hide the retained records.
	removed := where(seen.users, isRemoved)
	topics := where(removed, func(u User) bool { return u.Role == Topic })
	clients := where(removed, func(u User) bool { return u.Role != Topic })
	return slices.Concat(users, topics, clients)
}

// checkNotice refuses unless each version, or its subject, has been deprecated for long enough and its sunset has come.
func checkNotice(v *registry.View, versions []storage.Version, notice policy.Notice, at time.Time) error {
	if notice.Period == 0 {
		return nil
	}
	for _, version := range versions {
		target := deprecation.Target{Subject: version.Subject, Version: version.Number}
		var dues []time.Time
		for _, d := range deprecation.Covering(v, version.VersionKey) {
			dues = append(dues, d.Due(notice.Period))
		}
		if len(dues) == 0 {
			return errcode.InUse.Errorf("The policy demands a notice of %s before %s is removed. Deprecate it or its subject first.",
				notice.Text, target)
		}
		// The headers announce the earlier date too.
		if due := slices.MinFunc(dues, time.Time.Compare); at.Before(due) {
			return errcode.InUse.Errorf("Its sunset and the policy's notice of %s keep %s until %s. Delete it then.",
				notice.Text, target, when.Text(due))
		}
	}
	return nil
}
