package model

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Mode says which writes a scope takes.
type Mode string

// The modes. ReadOnlyOverride acts as ReadOnly, and Forward as Import.
const (
	ReadWrite        Mode = "READWRITE"
	ReadOnly         Mode = "READONLY"
	ReadOnlyOverride Mode = "READONLY_OVERRIDE"
	Import           Mode = "IMPORT"
	Forward          Mode = "FORWARD"
)

// ParseMode reads the name of a mode in any letter case.
func ParseMode(name string) (Mode, error) {
	modes := []Mode{ReadWrite, ReadOnly, ReadOnlyOverride, Import, Forward}
	if mode := Mode(strings.ToUpper(name)); slices.Contains(modes, mode) {
		return mode, nil
	}
	return "", errcode.InvalidMode.Errorf("%.80q is not a mode; use one of %v.", name, modes)
}

// Frozen reports whether the mode refuses all writes but a change of mode.
func (m Mode) Frozen() bool { return m == ReadOnly || m == ReadOnlyOverride }

// Imports reports whether schemas come with their own ids.
func (m Mode) Imports() bool { return m == Import || m == Forward }
