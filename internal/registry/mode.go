package registry

import (
	"cmp"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// ModeKey is the key of a scope's mode, whose value is the mode's name.
func ModeKey(scope Subject) storage.Key { return storage.KindMode.Key(string(scope)) }

// OwnMode is the mode of exactly one scope, or empty. It checks no permission.
func (v *View) OwnMode(scope Subject) model.Mode {
	record, _ := v.Records.Get(ModeKey(scope))
	return model.Mode(record.Value)
}

// EffectiveMode is the mode that applies to a subject. It checks no permission.
func (v *View) EffectiveMode(subject Subject) model.Mode {
	for _, scope := range Scopes(subject) {
		if mode := v.OwnMode(scope); mode != "" {
			return mode
		}
	}
	return model.ReadWrite
}

// RequireWritable refuses a change in a scope that is read-only.
func (v *View) RequireWritable(scope Subject) error {
	if mode := v.EffectiveMode(scope); mode.Frozen() {
		return errcode.NotPermitted.Errorf("The mode of %s is %s. Set it to READWRITE to make changes.", Describe(scope), mode)
	}
	return nil
}

// Mode reads a scope's own mode, or with effective the one that applies.
func (v *View) Mode(scope Subject, effective bool) (model.Mode, error) {
	if err := v.RequireSettings(scope); err != nil {
		return "", err
	}
	if effective {
		return v.EffectiveMode(scope), nil
	}
	mode := v.OwnMode(scope)
	if mode == "" && !hasDefault(scope) {
		return "", errcode.SeeEffectiveSetting.For(errcode.ModeNotSet.Errorf(
			"No mode is set for %s.", Describe(scope)))
	}
	return cmp.Or(mode, model.ReadWrite), nil
}

func (v *View) requireMutableModes() error {
	if v.registry.conduct.ImmutableModes {
		return errcode.NotPermitted.Errorf("Modes cannot be changed in this registry. Start it with --immutable-modes=false to change one.")
	}
	return nil
}

// SetMode sets a scope's mode by name, or with nil removes it. Entering IMPORT
// needs a scope without live versions and purges its soft-deleted ones; force
// skips both.
func (tx *Tx) SetMode(scope Subject, name *string, force bool) error {
	if err := cmp.Or(tx.Require(Configure, scope), ValidateScope(scope), tx.requireMutableModes()); err != nil {
		return err
	}
	if name == nil {
		tx.Records.Delete(ModeKey(scope))
		return nil
	}
	mode, err := model.ParseMode(*name)
	if err != nil {
		return err
	}
	if mode == model.Forward && scope != Everywhere {
		return errcode.InvalidMode.Errorf("The mode FORWARD can be set only on %q.", Everywhere)
	}
	if mode.Imports() {
		clears := mode == model.Import && !force && tx.EffectiveMode(scope) != model.Import
		if err := tx.enterImport(scope, clears); err != nil {
			return err
		}
	}
	tx.Records.Put(ModeKey(scope), storage.Record{Value: string(mode)})
	return nil
}

// enterImport checks that the caller may open a scope for imports. That needs
// admin on the context, because an import can move the context's id counter.
func (tx *Tx) enterImport(scope Subject, clears bool) error {
	if !clears {
		return tx.Require(Admin, ContextScope(scope))
	}
	affected := ContextScope(scope)
	if hasDefault(scope) {
		affected = Everywhere
	}
	if err := tx.Require(Admin, affected); err != nil {
		return err
	}
	return tx.clearForImport(scope)
}

// clearForImport purges a scope's soft-deleted versions. It refuses if any version
// in the scope is live or referenced.
func (tx *Tx) clearForImport(scope Subject) error {
	var subjects []Subject
	for subject, live := range tx.subjectsToClear(scope) {
		if live {
			return errcode.ForceImport.For(errcode.NotPermitted.Errorf(
				"IMPORT mode needs an empty scope, but %s has a live version.", Describe(subject)))
		}
		subjects = append(subjects, subject)
	}
	// All versions are checked before any is purged, so the order of the subjects does not matter.
	keysBySubject := make([][]storage.VersionKey, len(subjects))
	for i, subject := range subjects {
		for record := range tx.Records.Versions(subject) {
			if err := tx.checkUnreferenced(record.VersionKey, removal{permanent: true}); err != nil {
				return err
			}
			keysBySubject[i] = append(keysBySubject[i], record.VersionKey)
		}
	}
	for i, subject := range subjects {
		if err := tx.Purge(subject, keysBySubject[i]); err != nil {
			return err
		}
	}
	return nil
}

// subjectsToClear lists what entering IMPORT affects, each with whether it is
// live. For this purpose the default context's scope spans every context.
func (v *View) subjectsToClear(scope Subject) iter.Seq2[Subject, bool] {
	switch {
	case hasDefault(scope):
		return v.Records.AllSubjects()
	case scope.Name() == "":
		return v.Records.Subjects(scope.Context(), "")
	}
	return func(yield func(Subject, bool) bool) {
		if exists, live := v.Records.Subject(scope); exists {
			yield(scope, live)
		}
	}
}

// DeleteMode removes a scope's mode and returns what it was. With recursive it
// also removes the modes of a context's subjects, and an unset mode is no error.
func (tx *Tx) DeleteMode(scope Subject, recursive bool) (model.Mode, error) {
	if err := cmp.Or(tx.Require(Configure, scope), tx.requireMutableModes()); err != nil {
		return "", err
	}
	mode := tx.OwnMode(scope)
	if hasDefault(scope) {
		mode = cmp.Or(mode, model.ReadWrite)
	}
	if mode == "" && !recursive {
		return "", errcode.SubjectNotFound.Errorf("No mode is set for %s, so there is none to delete.", Describe(scope))
	}
	scopes := []Subject{scope}
	if recursive && scope.Name() == "" {
		scopes = slices.AppendSeq(scopes, tx.scopesWith(storage.KindMode, Prefix(scope)))
	}
	for _, scope := range scopes {
		tx.Records.Delete(ModeKey(scope))
	}
	return mode, nil
}
