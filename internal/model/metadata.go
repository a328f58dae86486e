package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Metadata properties that the registry itself reads.
const (
	stampProperty    = "confluent:version"
	reservedProperty = "confluent:reserved"
)

// Metadata is the descriptive part of a data contract. Its methods take nil as
// absent metadata.
type Metadata struct {
	// Tags maps a field's path to a set.
	Tags       map[string][]string `json:"tags,omitempty"`
	Properties Properties          `json:"properties,omitempty"`
	// Sensitive is a set of property names.
	Sensitive []string `json:"sensitive,omitempty"`
}

// Properties maps names to texts.
type Properties map[string]string

// appendTo appends the names and values in sorted order, as the GUID needs them.
func (p Properties) appendTo(b []byte) []byte {
	for _, name := range sortedKeys(p) {
		b = appendAll(b, name, p[name])
	}
	return b
}

// Canonical sorts the sets and drops their repeats.
func (m *Metadata) Canonical() *Metadata {
	if m == nil {
		return nil
	}
	c := Metadata{Tags: maps.Clone(m.Tags), Properties: m.Properties, Sensitive: sortedSet(m.Sensitive)}
	for path, tags := range c.Tags {
		c.Tags[path] = sortedSet(tags)
	}
	return &c
}

// Merge lays other metadata over this, key by key.
func (m *Metadata) Merge(over *Metadata) *Metadata {
	switch {
	case m == nil:
		return over
	case over == nil:
		return m
	}
	return &Metadata{
		Tags:       mergeMaps(m.Tags, over.Tags),
		Properties: mergeMaps(m.Properties, over.Properties),
		Sensitive:  sortedSet(slices.Concat(m.Sensitive, over.Sensitive)),
	}
}

// mergeMaps returns a new map with the entries of both. Those of over win.
func mergeMaps[M ~map[string]V, V any](under, over M) M {
	all := make(M, len(under)+len(over))
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// masked returns a copy with a placeholder for the value of each named property.
func (m *Metadata) masked(names []string) *Metadata {
	if m == nil {
		return nil
	}
	shown := *m
	shown.Properties = maps.Clone(m.Properties)
	for _, name := range names {
		if _, set := shown.Properties[name]; set {
			shown.Properties[name] = "(sensitive)"
		}
	}
	return &shown
}

// Equal compares canonical metadata.
func (m *Metadata) Equal(other *Metadata) bool {
	if m == nil || other == nil {
		return m == other
	}
	return maps.EqualFunc(m.Tags, other.Tags, slices.Equal) &&
		maps.Equal(m.Properties, other.Properties) && slices.Equal(m.Sensitive, other.Sensitive)
}

// Property reads one property.
func (m *Metadata) Property(name string) (string, bool) {
	if m == nil {
		return "", false
	}
	value, ok := m.Properties[name]
	return value, ok
}

// Stamp reads the version stamp: the property "confluent:version", in which a
// compare-and-set registration records the number of its version.
func (m *Metadata) Stamp() (string, bool) { return m.Property(stampProperty) }

// Stamped returns a copy with the version stamp set.
func (m *Metadata) Stamped(version int32) *Metadata {
	return m.Merge(&Metadata{Properties: Properties{stampProperty: strconv.Itoa(int(version))}})
}

// Unstamped returns a copy without the version stamp. Absent metadata becomes empty.
func (m *Metadata) Unstamped() *Metadata {
	if m == nil {
		return &Metadata{}
	}
	bare := Metadata{Tags: m.Tags, Properties: maps.Clone(m.Properties), Sensitive: m.Sensitive}
	delete(bare.Properties, stampProperty)
	return &bare
}

// ReservedNames is the sorted set of names that no top-level field may have.
func (m *Metadata) ReservedNames() []string {
	list, _ := m.Property(reservedProperty)
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return sortedSet(names)
}
