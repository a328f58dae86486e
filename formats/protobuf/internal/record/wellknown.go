package record

import (
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// The limits of a Timestamp and of a Duration, in seconds.
const (
	year1        = -62135596800
	year10000    = 253402300800
	tenMillennia = 315576000000
)

// wellKnown writes a well-known message in its special JSON form, and reports whether it did.
// It writes nothing if the message has no such form or holds something that the form cannot
// show.
func (d *decoder) wellKnown(m *tree.Message, all []numberGroup) bool {
	for _, v := range all {
		if len(v.unknown) > 0 {
			return false
		}
	}
	switch {
	case isAny(m):
		return d.any(all)
	case m.Name == "Timestamp" || m.Name == "Duration":
		return d.time(m.Name == "Timestamp", all)
	case m.Name == "Value" && len(all) == 0:
		d.write("null")
	case m.Name == "Value" && len(all) == 1:
		d.field(m, m.Wire.Get(all[0].number), all[0].known)
	case isItsOnlyField(m):
		d.field(m, m.Wire[0], valuesOf(all, m.Wire[0]))
	default:
		return false
	}
	return true
}

// isItsOnlyField reports whether a well-known message is shown as the value of its one field.
func isItsOnlyField(m *tree.Message) bool {
	isContainer := (m.Name == "Struct" || m.Name == "ListValue") && len(m.Wire) == 1 && m.Wire[0].IsRepeated()
	return isContainer || m.Wraps() != 0
}

// hasSpecialForm reports whether a message is a well-known type with a JSON form of its own.
func hasSpecialForm(m *tree.Message) bool {
	isSpecial := m.Name == "Timestamp" || m.Name == "Duration" || m.Name == "Value" || isAny(m) || isItsOnlyField(m)
	return m.File.Package == "google.protobuf" && isSpecial
}

// time writes a Timestamp in RFC 3339 or a Duration in seconds, and reports whether the
// value is in the range that this form allows.
func (d *decoder) time(isTimestamp bool, all []numberGroup) bool {
	// Both types have seconds as field 1 and nanos as field 2.
	var parts [2]int64
	for _, v := range all {
		wf := v.known[len(v.known)-1]
		if v.number > 2 || wf.wire != protowire.VarintType {
			return false
		}
		bits, _ := consumeNumber(wf.wire, d.payload[wf.start:wf.end])
		parts[v.number-1] = int64(bits)
	}
	seconds, nanos := parts[0], parts[1]
	sign := ""
	isNegative := seconds <= 0 && nanos <= 0 && (seconds != 0 || nanos != 0)
	if !isTimestamp && isNegative {
		seconds, nanos = -seconds, -nanos
		sign = "-"
	}
	// The fraction has 0, 3, 6 or 9 digits. Adding 1e9 pads it with leading zeros.
	fraction := "." + strconv.FormatInt(1e9+nanos, 10)[1:]
	for strings.HasSuffix(fraction, "000") {
		fraction = strings.TrimSuffix(fraction, "000")
	}
	fraction = strings.TrimSuffix(fraction, ".")
	switch {
	case nanos < 0 || nanos >= 1e9:
		return false
	case isTimestamp && year1 <= seconds && seconds < year10000:
		d.quote(time.Unix(seconds, 0).UTC().Format("2006-01-02T15:04:05") + fraction + "Z")
	case !isTimestamp && 0 <= seconds && seconds <= tenMillennia:
		d.quote(sign + strconv.FormatInt(seconds, 10) + fraction + "s")
	default:
		return false
	}
	return true
}
