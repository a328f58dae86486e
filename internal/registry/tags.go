package registry

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// FindTags lists a version's entities that have one of the named tags, or with
// "*" any tag.
func (v *View) FindTags(version Version, names []string) ([]compat.Tagged, error) {
	if len(names) == 0 {
		return nil, nil
	}
	schema, err := v.Parse(version)
	if err != nil {
		return nil, err
	}
	tagger, ok := schema.(compat.Tagger)
	if !ok {
		return nil, nil
	}
	tagged, err := tagger.Tags()
	if err != nil {
		return nil, errcode.InvalidSchema.Errorf("The tags cannot be listed: %v", err)
	}
	wanted := func(tag string) bool { return slices.Contains(names, "*") || slices.Contains(names, tag) }
	return slices.DeleteFunc(tagged, func(t compat.Tagged) bool {
		return !slices.ContainsFunc(t.Tags, wanted)
	}), nil
}

// retag returns the text of some content with its inline tags edited.
func (v *View) retag(subject Subject, content model.Content, add, remove []compat.Tagged) (string, error) {
	proposal, err := v.propose(subject.Context(), content, check.Parsing{})
	if err != nil || len(add)+len(remove) == 0 {
		return content.Text, err
	}
	tagger, ok := proposal.Schema.(compat.Tagger)
	if !ok {
		return "", errcode.InvalidSchema.Errorf("A %s schema cannot hold inline tags. Use the tags of its metadata.", content.Type)
	}
	key := storage.Blob{"tags", string(proposal.Key[:]), model.Encode(add), model.Encode(remove)}.Digest()
	return Remember(v, key, func() (string, error) {
		text, err := tagger.EditTags(add, remove)
		if err != nil {
			return "", errcode.InvalidSchema.Errorf("The tags cannot be edited: %v", err)
		}
		return text, nil
	})
}

// propagateTags returns the text of some content with the inline tags of the
// previous version added.
func (v *View) propagateTags(previous Version, content model.Content) (string, error) {
	key := storage.Blob{"tags of", string(previous.record.Content[:])}.Digest()
	tags, err := Remember(v, key, func() ([]compat.Tagged, error) {
		return v.FindTags(previous, []string{"*"})
	})
	if err != nil {
		return "", err
	}
	text, err := v.retag(previous.Subject, content, tags, nil)
	if err != nil || len(tags) == 0 || text == previous.Text {
		return text, err
	}
	// Tagging can also reorder options. If that is all that tells the text from the previous
	// one, it is no reason for a new version.
	reordered, err := v.retag(previous.Subject, previous.Content, tags, nil)
	if err == nil && reordered == text {
		return previous.Text, nil
	}
	return text, err
}

// TagEdit derives a new version from an old one.
type TagEdit struct {
	Add, Remove []compat.Tagged
	// NewVersion, unless 0, must be the subject's next number.
	NewVersion int32
	// Metadata replaces the old version's, and RuleSet the latest version's.
	Metadata *model.Metadata
	RuleSet  *model.RuleSet
	// MergeRules and RemoveRules edit the rule set in place of replacing it.
	MergeRules  *model.RuleSet
	RemoveRules []string
}

// EditTags registers a live version again with other inline tags, metadata or
// rules. It always writes a new, stamped version.
func (tx *Tx) EditTags(subject Subject, number int32, edit TagEdit) (Version, error) {
	if err := cmp.Or(tx.validateSubject(subject), tx.Require(Write, subject)); err != nil {
		return Version{}, err
	}
	record, ok := tx.find(subject, number, LiveOnly)
	if !ok {
		return Version{}, tx.notFound(subject, LiveOnly, versionNotFound(subject, number))
	}
	old, err := tx.Load(record)
	if err != nil {
		return Version{}, err
	}
	content := old.Content
	content.RuleSet, err = tx.editedRules(subject, edit)
	if err != nil {
		return Version{}, err
	}
	content.Text, err = tx.retag(subject, content, edit.Add, edit.Remove)
	if err != nil {
		return Version{}, err
	}
	// Empty metadata, unlike none, keeps the latest version's from being inherited.
	content.Metadata = cmp.Or(edit.Metadata, old.Metadata, &model.Metadata{})
	r := tx.begin(subject, Request{Content: content, Version: cmp.Or(edit.NewVersion, Latest)})
	r.how.Normalize = false
	return r.run(writingSteps)
}

// editedRules gives the rule set that an edit asks for. Nil means that the new version
// inherits the rules of the latest.
func (v *View) editedRules(subject Subject, edit TagEdit) (*model.RuleSet, error) {
	if err := cmp.Or(edit.RuleSet.Validate(), edit.MergeRules.Validate()); err != nil {
		return nil, err
	}
	if edit.MergeRules == nil && len(edit.RemoveRules) == 0 {
		return edit.RuleSet, nil
	}
	if edit.RuleSet != nil {
		return nil, errcode.InvalidRuleSet.Errorf(
			`"ruleSet" replaces all rules, so it cannot come with "rulesToMerge" or "rulesToRemove". Send one or the other.`)
	}
	// Rules are merged into those of the version before the new one.
	number := Latest
	if edit.NewVersion > 0 {
		number = edit.NewVersion - 1
	}
	var base Version
	if record, ok := v.find(subject, number, LiveOnly); ok {
		var err error
		base, err = v.Load(record)
		if err != nil {
			return nil, err
		}
	}
	rules := base.RuleSet.Merge(edit.MergeRules).Without(edit.RemoveRules)
	return rules, rules.Validate()
}
