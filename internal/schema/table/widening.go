package table

// widening is a change of type after which a table can still read its old files.
type widening struct {
	from, to kind
	// needs lists the features of which a format must have one.
	needs feature
	// when, if set, is a further condition on the two types.
	when func(from, to columnType) bool
}

var widenings = []widening{
	{from: integer, to: long, needs: promotion},
	{from: float, to: double, needs: promotion},
	{from: decimal, to: decimal, needs: promotion, when: precisionGrows},
	{from: date, to: timestamp, needs: version3 | typeWidening},
	{from: integer, to: double, needs: typeWidening},
	{from: integer, to: decimal, needs: typeWidening, when: holdsWholeDigits(10)},
	{from: long, to: decimal, needs: typeWidening, when: holdsWholeDigits(20)},
	{from: decimal, to: decimal, needs: typeWidening, when: scaleGrows},
}

func precisionGrows(from, to columnType) bool {
	return to.Scale == from.Scale && to.Precision > from.Precision
}

func scaleGrows(from, to columnType) bool {
	return to.Scale > from.Scale && wholeDigits(to) >= wholeDigits(from)
}

func holdsWholeDigits(n int) func(from, to columnType) bool {
	return func(_, to columnType) bool { return wholeDigits(to) >= n }
}

// wholeDigits is how many digits a decimal has before its point.
func wholeDigits(t columnType) int { return t.Precision - t.Scale }

// converts reports whether the format's specification lets a column make a change of type.
// Column ids follow from the answer. Only Delta's type widening can change the key of a map.
func (f Format) converts(c change) bool {
	from, to := c.before.Type, c.after.Type
	switch {
	case f.stored(from) == f.stored(to):
		return true
	case f.has(sinkFed):
		return sinkConverts(c)
	case isMapKey(c.parent, c.after) && !f.has(typeWidening):
		return false
	}
	return f.hasWidening(from, to)
}

// hasWidening reports whether one of the [widenings] that the format has leads from one type to another.
func (f Format) hasWidening(from, to columnType) bool {
	for _, w := range widenings {
		applies := w.from == from.Kind && w.to == to.Kind && f.has(w.needs)
		if applies && (w.when == nil || w.when(from, to)) {
			return true
		}
	}
	return false
}

// lacksInEngines reports whether a change of type is one that the format's specification
// allows and its engines refuse. Iceberg's Java library does not turn a date into a timestamp.
func (f Format) lacksInEngines(before, after *column) bool {
	return f.has(iceberg) && before.Type.Kind == date && after.Type.Kind == timestamp
}

// standsIn reports whether a column has the type that a table or an engine uses for lack of
// the wanted one. Our own statements and schemas declare all of these.
func standsIn(have, want columnType) bool {
	switch want.Kind {
	case uuid, variant:
		return have.Kind == text
	case fixed:
		return have.Kind == binary
	case timeOfDay:
		return have.Kind == long
	}
	return want.Nanos && have.Kind == want.Kind
}

// widens reports whether the format's engines can give a live column the type of a field.
func (f Format) widens(parent, have, want *column) bool {
	if isMapKey(parent, have) && !f.has(typeWidening) {
		return false
	}
	from := have.Type
	if f.has(delta) && (from.Kind == deltaByte || from.Kind == deltaShort) {
		from.Kind = integer // Both can become an int, and all that an int can.
	}
	return from == want.Type || f.hasWidening(from, want.Type) && !f.lacksInEngines(have, want)
}
