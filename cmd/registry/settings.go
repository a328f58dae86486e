package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// scopeName reads the optional scope of a setting. An empty one, as from an unset shell variable,
// is refused, because the command would change the setting of the whole context.
func scopeName(scope *string) (string, error) {
	if scope != nil && *scope == "" {
		return "", errors.New("<scope> is empty; give it a value, or leave it out")
	}
	return model.Or(scope, ""), nil
}

// keyFlags is the flags that change some keys of a config or a policy.
type keyFlags struct {
	Set    []string `placeholder:"KEY=VALUE" sep:"none" xor:"set" help:"Set a key. A value is a word, a list with commas, or JSON."`
	Unset  []string `placeholder:"KEY" xor:"unset" help:"Remove a key."`
	Delete bool     `xor:"set,unset" help:"Remove all that the scope has of its own, so that it inherits again."`
}

func (f keyFlags) changesKeys() bool { return len(f.Set)+len(f.Unset) > 0 }

// applyKeys makes the flags' changes in a struct, whose JSON names are the keys.
func applyKeys[T any](f keyFlags, target *T) error {
	for _, key := range f.Unset {
		if err := setKey(target, key, []string{"null"}); err != nil {
			return fmt.Errorf("--unset %.200s: %w", key, err)
		}
	}
	for _, pair := range f.Set {
		key, value, _ := strings.Cut(pair, "=")
		if value == "" {
			return fmt.Errorf("--set %.200s has no value; write KEY=VALUE, or use --unset", pair)
		}
		readings := []string{model.Encode(value), value, model.Encode(strings.Split(value, ","))}
		if err := setKey(target, key, readings); err != nil {
			return fmt.Errorf("--set %.200s: %w", pair, err)
		}
	}
	return nil
}

// setKey gives a key the first of some JSON values that its type takes.
func setKey[T any](target *T, key string, readings []string) error {
	if keys := jsonKeys[T](); !slices.Contains(keys, key) {
		return fmt.Errorf("there is no such key; use %s", phrase.List(keys, "or"))
	}
	for _, reading := range readings {
		member, err := json.Marshal(map[string]jsontext.Value{key: jsontext.Value(reading)})
		// A failed attempt may leave a part behind, so each is tried on an empty value first.
		if err == nil && json.Unmarshal(member, new(T), json.RejectUnknownMembers(true)) == nil {
			return json.Unmarshal(member, target)
		}
	}
	return errors.New("the key does not take that value; the examples in --help show the forms")
}

func jsonKeys[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
