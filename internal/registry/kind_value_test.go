package registry_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

func TestAConfigThatWasStoredWholeTakesTheNewFormWithItsNextChange(t *testing.T) {
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	release := registry.New(registry.Config{Store: store, WholeConfigs: true})
	today := registry.New(registry.Config{Store: store})
	group := strings.Repeat(`é"`, 5000)
	configure := registrytest.Configure("a", model.ConfigPatch{Group: model.Set(&group)})
	isWhole := func(tx *registry.Tx) (any, error) {
		if config, _ := tx.OwnConfig("a"); model.Or(config.Group, "") != group {
			t.Errorf("the config is read as %.80s", model.Encode(config))
		}
		record, _ := tx.Records.Get(registry.ConfigKey("a"))
		return len(record.Value) > len(group), nil
	}

	if registrytest.Do(t, release, configure, isWhole) != true {
		t.Error("the config is not stored whole, although that was asked for")
	}
	if registrytest.Do(t, today, configure, isWhole) != true {
		t.Error("an update that changes nothing has rewritten the config")
	}
	if registrytest.Do(t, today, registrytest.SetLevel("a", "FULL"), isWhole) != false {
		t.Error("the config is still stored whole after a change")
	}
	if registrytest.Do(t, release, configure, isWhole) != false {
		t.Error("an update that changes nothing has rewritten the config whole")
	}
}
