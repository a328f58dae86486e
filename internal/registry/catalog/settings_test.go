package catalog

import (
	"errors"
	"fmt"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

func TestSettingsNameTheNarrowestScope(t *testing.T) {
	r := filled(t)
	write(t, r, func(tx *registry.Tx) error {
		_, context := tx.UpdateConfig(":.eu:", model.ConfigPatch{Level: model.Set(new("FULL"))})
		_, own := tx.UpdateConfig(":.eu:own", model.ConfigPatch{Level: model.Set(new("NONE"))})
		return errors.Join(context, own, tx.SetMode(":.eu:", new("READONLY"), false))
	})
	for subject, want := range map[registry.Subject]string{
		"plain":      "BACKWARD from default, READWRITE from default, [read]",
		":.eu:other": "FULL from :.eu:, READONLY from :.eu:, [read]",
		":.eu:own":   "NONE from :.eu:own, READONLY from :.eu:, [read]",
	} {
		s := read(hiding(t, ""), t, r, func(v *registry.View) (SubjectSettings, error) { return Settings(v, subject) })
		got := fmt.Sprintf("%s from %s, %s from %s, %v",
			s.Config.Value.Level, model.Or(s.Config.Scope, "default"), s.Mode.Value, model.Or(s.Mode.Scope, "default"), s.Permissions)
		if got != want {
			t.Errorf("%s: got %q, want %q", subject, got, want)
		}
	}
}

func TestSettingsNeedTheGrantToRead(t *testing.T) {
	err := filled(t).Read(hiding(t, "secret"), func(v *registry.View) error {
		_, err := Settings(v, "secret")
		return err
	})
	if errcode.Of(err) != errcode.Forbidden {
		t.Errorf("got %v, want a denial", err)
	}
}

func TestSettingsSayWhatAConfigShadows(t *testing.T) {
	r := filled(t, with(version(":.eu:own", `"int"`), func(v *registry.Version) { v.Metadata = &model.Metadata{Sensitive: []string{"pin"}} }))
	write(t, r, func(tx *registry.Tx) error {
		secret := model.Set(&model.Metadata{Sensitive: []string{"key"}})
		_, context := tx.UpdateConfig(":.eu:", model.ConfigPatch{Level: model.Set(new("FULL")), DefaultMetadata: secret})
		_, own := tx.UpdateConfig(":.eu:own", model.ConfigPatch{Normalize: model.Set(new(true))})
		return errors.Join(context, own)
	})
	for subject, want := range map[registry.Subject]string{
		"plain":      "BACKWARD (default: true) over  from default, latest 0, []",
		":.eu:":      "FULL (default: false) over BACKWARD from default, latest 0, [key]",
		":.eu:other": "FULL (default: false) over BACKWARD from default, latest 0, [key]",
		":.eu:own":   "BACKWARD (default: true) over FULL from :.eu:, latest 1, [key pin]",
	} {
		s := read(t.Context(), t, r, func(v *registry.View) (SubjectSettings, error) { return Settings(v, subject) })
		shadowed := model.Or(s.Shadowed, Setting[model.Config]{})
		got := fmt.Sprintf("%s (default: %t) over %s from %s, latest %d, %v",
			s.Config.Value.Level, s.DefaultLevel, shadowed.Value.Level, model.Or(shadowed.Scope, "default"), s.Latest, s.Sensitive)
		if got != want {
			t.Errorf("%s: got %q, want %q", subject, got, want)
		}
	}
}
