package impact

import (
	"fmt"
	"slices"
	"time"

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
	users, err := e.usersOfRemoved(v, subject, versions, at)
	if len(users) > 0 {
		err = errcode.InUse.Errorf("%s is in use by %s.", describeRemoved(subject, versions), nameSome(users, User.String))
	}
	switch {
	case errcode.Of(err) == 0:
		return err
	case !demanded:
		return errcode.RemoveAnyway.For(err)
	default:
		return errcode.Of(err).Errorf("%v The policy refuses %s. %s", err, readers.InUse.ID, readers.InUse.Fix)
	}
}

func describeRemoved(subject registry.Subject, versions []storage.Version) string {
	if len(versions) == 1 {
		return fmt.Sprintf("Version %d of %s", versions[0].Number, registry.Describe(subject))
	}
	return "The " + registry.Describe(subject)
}

// usersOfRemoved lists who would miss some versions. Without a live version left, that is every declared consumer.
func (e Evidence) usersOfRemoved(v *registry.View, subject registry.Subject, versions []storage.Version, at time.Time) ([]User, error) {
	removed := map[int32]bool{}
	for _, version := range versions {
		removed[version.Number] = true
	}
	_, staysLive := v.Records.Subject(subject)
	var users []User
	for _, c := range unexpired(consumer.Of(v, subject), at) {
		if removed[c.Version] || !staysLive {
			users = append(users, declaredUser(c))
		}
	}
	seen, err := e.observe(v, subject)
	return append(users, where(seen.users, func(u User) bool { return removed[u.Version] })...), err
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
