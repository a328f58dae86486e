package migrate

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// unusedSubject has no setting in any registry, so an answer for it is an inherited one.
const unusedSubject = "registry-migrate-unused-subject"

// dropInherited removes the settings that a source answers for a subject, but that are not the
// subject's own. A copy of one would cut the subject off from the target's global setting: it
// would stay read-only after the cut-over, stay writable in a freeze, or go unchecked.
func (r *reader) dropInherited(ctx context.Context) error {
	if err := r.dropInheritedModes(ctx); err != nil {
		return err
	}
	if err := r.dropInheritedConfigs(ctx); err != nil {
		return err
	}
	return r.dropMissingRules(ctx)
}

// isRefusal reports whether a registry answered, but would not give what was asked for.
func isRefusal(err error) bool {
	return isAbsent(err) || isForbidden(err) || httpStatus(err) == http.StatusUnprocessableEntity
}

func (r *reader) dropInheritedModes(ctx context.Context) error {
	inherited, err := get[registry.ModeItem](ctx, r.client, client.SettingPath("mode", unusedSubject))
	switch {
	case errors.Is(err, errcode.ModeNotSet):
		return nil // This registry says so when a subject has no mode.
	case isRefusal(err):
		// Karapace has no modes. It refuses an unknown subject, and says READWRITE for all others.
		if !r.everySubjectHasMode(model.ReadWrite) {
			return nil
		}
		inherited.Mode = model.ReadWrite
	case err != nil:
		return err
	}
	for mode := range itemsOf[*registry.ModeItem](r.inventory) {
		if mode.Scope != "" && mode.Mode == inherited.Mode {
			r.remove(mode.Key())
		}
	}
	if inherited.Mode == model.ReadOnlyOverride {
		// Confluent 6.2 to 7.9 answer this even for a subject that has a mode. The modes that
		// a follower has copied earlier are therefore not gone, and must stay.
		r.unlisted = append(r.unlisted, storage.KindMode)
		r.note("READONLY_OVERRIDE hides the modes of the source's subjects and contexts, so they are left out. " +
			"To copy them, set the source to READONLY and run the command again.")
	}
	return nil
}

func (r *reader) everySubjectHasMode(mode model.Mode) bool {
	for v := range itemsOf[*registry.VersionItem](r.inventory) {
		if !v.Deleted && r.mode(v.Owner()) != mode {
			return false
		}
	}
	return true
}

func (r *reader) dropInheritedConfigs(ctx context.Context) error {
	inherited, err := get[model.Config](ctx, r.client, client.SettingPath("config", unusedSubject))
	if isRefusal(err) {
		return nil
	}
	if err != nil {
		return err
	}
	for config := range itemsOf[*registry.ConfigItem](r.inventory) {
		if config.Scope != "" && config.Same(&registry.ConfigItem{Scope: config.Scope, Config: inherited}) {
			r.remove(config.Key())
		}
	}
	r.note("The source answers with a config even for a subject that has none, so subjects with that config (%s) "+
		"follow the global one on the target.", inherited.InForce().Level)
	return nil
}

// dropMissingRules deals with Apicurio, which says NONE for a subject that has no rule of its
// own and so is under the global one. Its later versions reveal that with defaultToGlobal.
func (r *reader) dropMissingRules(ctx context.Context) error {
	var unchecked []*registry.ConfigItem
	for config := range itemsOf[*registry.ConfigItem](r.inventory) {
		if config.Scope != "" && config.Config == (model.Config{Level: compat.None}) {
			unchecked = append(unchecked, config)
		}
	}
	revealed := false
	err := forEach(ctx, r, "effective levels", unchecked, func(ctx context.Context, config *registry.ConfigItem) error {
		path := client.SettingPath("config", config.Scope) + "?defaultToGlobal=true"
		effective, found, err := optional(get[model.Config](ctx, r.client, path))
		if found && effective.Level != compat.None {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.remove(config.Key())
			revealed = true
		}
		return err
	})
	if err != nil || revealed || !r.apicurio || len(unchecked) == 0 {
		return err
	}
	for _, config := range unchecked {
		r.remove(config.Key())
	}
	r.note("Apicurio says NONE both for a subject with that level and for one without a rule. " +
		"All such subjects get the global level; set NONE on the target where it was meant.")
	return nil
}

// apicurioContexts is what Apicurio, which has no contexts, answers for their list.
var apicurioContexts = []string{":.:"}

// isApicurio recognizes Apicurio by that list, or by the path under which it serves Confluent's routes.
func isApicurio(url string, contexts []string) bool {
	return slices.Equal(contexts, apicurioContexts) || strings.Contains(url, "/ccompat")
}
