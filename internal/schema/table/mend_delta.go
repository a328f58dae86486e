package table

import (
	"maps"
	"slices"
	"strings"
)

// planStatements writes the Spark SQL that turns a live Delta table into the mended one.
func (c *comparer) planStatements(mended *column) error {
	s, err := spark.scriptFor(fullDelta, c.Name)
	if err != nil || c.drift.Has(Blocked) {
		return err
	}
	// The ledger comes first, so that it is there however many of the statements are run.
	s.setProperties(c.deltaLedger())
	if c.drift.Has(Mendable) {
		c.enableDeltaFeatures(s, mended)
		s.alterChildren(scope{}, c.live.root, mended)
	}

	for _, f := range s.findings {
		d := Difference{Kind: takenName, Status: Blocked, Path: f.Path, Message: f.Message, Advice: badName.Fix}
		c.drift.Differences = append(c.drift.Differences, d)
	}
	if len(s.findings) == 0 {
		c.drift.Statements = s.statements
		c.drift.Notes = append(c.drift.Notes, s.notes...)
	}
	return nil
}

// enableDeltaFeatures switches on what the table lacks for the statements that follow.
func (c *comparer) enableDeltaFeatures(s *script, mended *column) {
	live := c.live
	enable := func(feature, property, value string) {
		s.setProperties(map[string]string{property: value})
		s.notes = append(s.notes, "A statement switches on "+feature+", which all readers and writers of the table must then support.")
	}

	mode := strings.ToLower(live.properties["delta.columnMapping.mode"])
	hasMapping := (mode == "name" || mode == "id") && live.delta.ReaderVersion >= 2
	needsMapping := c.needed[changeDrop] || c.needed[changeRename] || len(bareDelta.badNames(mended)) > 0
	if needsMapping && !hasMapping {
		enable("column mapping", "delta.columnMapping.mode", "name")
	}
	hasWidening := live.isOn("delta.enableTypeWidening") && live.delta.supports("typeWidening")
	if c.needed[changeType] && !hasWidening {
		enable("type widening", "delta.enableTypeWidening", "true")
	}
	if hasLocalTimestamp(mended) && !live.delta.supports("timestampNtz") {
		enable("timestamps without a zone", "delta.feature.timestampNtz", "supported")
	}
}

// setProperties writes a statement that sets some of a table's properties, if there are any.
func (s *script) setProperties(properties map[string]string) {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		pairs = append(pairs, s.literal(key)+" = "+s.literal(properties[key]))
	}
	if len(pairs) > 0 {
		s.alter("SET TBLPROPERTIES (%s)", strings.Join(pairs, ", "))
	}
}
