package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// converge brings one subject to its desired state. Settings come first, so that
// the schema is judged by the level and the policy that the manifest gives it.
func (r *run) converge(o *outcome, desired DesiredSubject) error {
	if err := r.setLevel(o, desired.Compatibility); err != nil {
		return err
	}
	if err := r.setPolicy(o, desired.Policy); err != nil {
		return err
	}
	if record, ok := r.tx.LatestRecord(o.subject); ok {
		previous, err := r.tx.Load(record)
		if err != nil {
			return err
		}
		o.previous = &previous
	}
	content := desired.Canonical()
	if content.Metadata != nil { // A stamp would make every apply a new version.
		content.Metadata = content.Metadata.Unstamped()
	}
	var err error
	if content.References, err = r.pin(o, content.References); err != nil || o.Action == Blocked {
		return err
	}
	if o.previous != nil && fulfils(*o.previous, content) {
		o.keep(*o.previous)
		return nil
	}
	return r.register(o, registry.Request{Content: content, Normalize: desired.Normalize})
}

func (o *outcome) keep(version registry.Version) {
	if o.Action, o.Version, o.ID = Unchanged, version.Number, &version.ID; len(o.Settings) > 0 {
		o.Action = SettingChanged
	}
}

// fulfils reports whether a version is what some content asks for, without
// parsing it. So an exported schema is unchanged even if it could not be
// registered today, or would now be normalized or given default metadata.
func fulfils(version registry.Version, content model.Content) bool {
	return version.Type == content.Type && slices.Equal(version.References, content.References) &&
		(content.Metadata == nil || content.Metadata.Equal(version.Metadata.Unstamped())) &&
		(content.RuleSet == nil || content.RuleSet.Equal(version.RuleSet)) &&
		formats.SameButForLayout(version.Text, content.Text)
}

func (r *run) register(o *outcome, request registry.Request) error {
	if request.Text == "" { // A registration would take the previous text.
		return errcode.InvalidSchema.Errorf("The schema is empty.")
	}
	var highest storage.Version
	for highest = range r.tx.Records.NewestFirst(o.subject) {
		break
	}
	version, verdict, err := r.tx.RegisterJudged(o.subject, request)
	if o.verdict = verdict; verdict != nil && o.previous != nil {
		record, _ := r.tx.Records.Version(o.previous.VersionKey)
		var unreadable error
		if o.before, unreadable = r.tx.ParseRecord(record); unreadable != nil && errcode.Of(unreadable) == 0 {
			return unreadable
		}
	}
	switch {
	case err != nil:
		return err
	case verdict != nil:
		o.Action, o.Version, o.ID = NewVersion, version.Number, &version.ID
		r.noteGrant(o, registry.Write)
		if highest.Deleted && (o.previous == nil || highest.ID == version.ID) {
			r.blameOthers(o, highest.Key(), fmt.Sprintf("version %d was deleted", highest.Number))
		}
	case o.previous == nil || version.Number == o.previous.Number:
		o.keep(version)
	case fulfils(*o.previous, withText(request.Content, version)): // Only a contract that the manifest leaves open is newer.
		o.keep(*o.previous)
	default:
		if o.keep(version); o.Action == Unchanged {
			o.Action = Drifted
		}
		o.addDrift(history.Blame(r.tx.View, o.previous.Key()), fmt.Sprintf("the file is version %d, but version %d is the latest", version.Number, o.previous.Number))
	}
	return nil
}

func withText(content model.Content, version registry.Version) model.Content {
	content.Text = version.Text
	return content
}

// pin gives a number to the references that follow their subject. It blocks the
// outcome if one of those is refused.
func (r *run) pin(o *outcome, references []model.Reference) ([]model.Reference, error) {
	context := o.subject.Context()
	pinned := slices.Clone(references)
	for i, reference := range references {
		if reference.Version > 0 {
			continue
		}
		target := registry.Qualify(context, reference.Subject)
		if err := r.tx.Require(registry.Read, target); err != nil {
			return nil, err
		}
		switch followed := r.listed[target]; {
		case followed == nil:
			latest, _ := r.tx.LatestRecord(target)
			pinned[i].Version = cmp.Or(latest.Number, registry.Latest)
		case followed.Action == "":
			return nil, errcode.Unprocessable.Errorf("The reference %.200q follows %s, which must be listed before it. Reorder them, or give the reference a version.",
				reference.Name, registry.Describe(target))
		default:
			pinned[i].Version = followed.Version
			o.follow(followed)
		}
	}
	if o.previous != nil && slices.Equal(resolved(context, pinned), resolved(context, o.previous.References)) {
		return o.previous.References, nil // Their order and spelling are no reason for a version.
	}
	return pinned, nil
}

func (o *outcome) follow(followed *outcome) {
	switch followed.Action {
	case Refused, Blocked:
		o.Action, o.Reason = Blocked, fmt.Sprintf("It refers to %s, which is %s, so it was not checked.", registry.Describe(followed.subject), followed.Action)
	case NewVersion:
	default:
		return
	}
	if last := len(followed.Affects) - 1; last < 0 || followed.Affects[last] != o.Name {
		followed.Affects = append(followed.Affects, o.Name)
	}
}

// resolved is what references mean, in a fixed order.
func resolved(context string, references []model.Reference) []model.Reference {
	references = slices.Clone(references)
	for i := range references {
		references[i].Subject = string(registry.Qualify(context, references[i].Subject))
	}
	slices.SortStableFunc(references, func(a, b model.Reference) int { return cmp.Compare(a.Name, b.Name) })
	return references
}

func (r *run) setLevel(o *outcome, name string) error {
	if name == "" {
		return nil
	}
	config, _ := r.tx.OwnConfig(o.subject)
	if level, err := compat.ParseLevel(name); err == nil && level == config.Level {
		return nil
	}
	updated, err := r.tx.UpdateConfig(o.subject, model.ConfigPatch{Level: model.Set(&name)})
	if err == nil {
		r.changeSetting(o, registry.ConfigKey(o.subject), SettingChange{Name: "compatibility", Before: string(config.Level), After: string(updated.Level)})
	}
	return err
}

func (r *run) setPolicy(o *outcome, desired *model.Policy) error {
	if desired == nil {
		return nil
	}
	canonical, err := policy.Canonical(*desired)
	if err != nil {
		return err
	}
	change := SettingChange{Name: "policy", After: model.Encode(canonical)}
	if own, ok := policy.Own(r.tx.View, o.subject); ok {
		change.Before = model.Encode(own.Policy)
	}
	if change.Before == change.After {
		return nil
	}
	if _, err = policy.Set(r.tx, o.subject, canonical); err == nil {
		r.changeSetting(o, policy.Key(o.subject), change)
	}
	return err
}

func (r *run) changeSetting(o *outcome, key storage.Key, change SettingChange) {
	if o.Settings = append(o.Settings, change); len(o.Settings) == 1 {
		r.noteGrant(o, registry.Configure)
	}
	r.blameOthers(o, key, fmt.Sprintf("%s is %s, not %s", change.Name, cmp.Or(change.Before, "unset"), change.After))
}

// blameOthers notes drift unless it was an apply that last wrote a record, in
// which case the manifest has moved and not the registry.
func (r *run) blameOthers(o *outcome, key storage.Key, message string) {
	if change := history.Blame(r.tx.View, key); change != nil && change.Action != applyAction {
		o.addDrift(change, message)
	}
}

func (o *outcome) addDrift(change *history.Change, message string) {
	o.Drift = append(o.Drift, Drift{Message: message, Change: model.Or(change, history.Change{})})
}

// findLeftBehind lists the subjects whose latest version refers to one that is
// no longer the latest.
func (r *run) findLeftBehind() {
	for _, o := range r.outcomes {
		if o.Action != NewVersion || o.previous == nil {
			continue
		}
		for referrer := range r.tx.Records.Referrers(o.previous.VersionKey) {
			latest, _ := r.tx.LatestRecord(referrer.Subject)
			if listed := r.listed[referrer.Subject]; listed != nil && (listed.refusal != nil || listed.Action == Blocked) {
				continue
			}
			if latest.Number == referrer.Number && r.tx.Allows(registry.Read, referrer.Subject) {
				o.LeftBehind = append(o.LeftBehind, string(referrer.Subject))
			}
		}
		slices.Sort(o.LeftBehind)
	}
}
