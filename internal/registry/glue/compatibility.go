package glue

import (
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Compatibility is Glue's name for a level, such as BACKWARD_ALL, or [Disabled].
type Compatibility string

// Disabled takes no further version. It is no level, so the subject keeps the one that it has.
const Disabled Compatibility = "DISABLED"

func compatibilityOf(level compat.Level) Compatibility {
	return Compatibility(strings.Replace(string(level), "_TRANSITIVE", "_ALL", 1))
}

// Level is the level with this name. [Disabled] is an error.
func (c Compatibility) Level() (compat.Level, error) {
	level, err := compat.ParseLevel(strings.Replace(string(c), "_ALL", "_TRANSITIVE", 1))
	if err != nil || compatibilityOf(level) != c {
		return "", errcode.InvalidLevel.Errorf("%.80q is not a Compatibility. "+
			"Use NONE, DISABLED, BACKWARD, BACKWARD_ALL, FORWARD, FORWARD_ALL, FULL or FULL_ALL.", c)
	}
	return level, nil
}

func levelInForce(v *registry.View, subject registry.Subject) compat.Level {
	return v.InForce(v.EffectiveConfig(subject)).Level
}

// setCompatibility notes in a schema's entry whether it is disabled, and gives its subject the level.
// A level that is in force already is not stored. Serializers name one with every schema that they
// create, and would otherwise need the permission to configure.
func setCompatibility(tx *registry.Tx, subject registry.Subject, e *entry, c Compatibility) error {
	if c == "" {
		return nil
	}
	e.Disabled = c == Disabled
	if e.Disabled {
		return nil
	}
	level, err := c.Level()
	if err != nil || level == levelInForce(tx.View, subject) {
		return err
	}
	return tx.SetLevel(subject, level)
}
