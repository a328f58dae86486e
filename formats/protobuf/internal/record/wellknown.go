package record

import (
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// wellKnown writes the messages that have a JSON form of their own, unless they
// hold something that the form cannot show.
func (d *decoder) wellKnown(m *tree.Message, all []values) bool {
	for _, v := range all {
		if len(v.unknown) > 0 {
			return false
		}
	}
	switch {
	case m.Name == "Timestamp" || m.Name == "Duration":
		return d.time(m.Name == "Timestamp", all)
	case m.Name == "Value" && len(all) == 0:
		d.write("null")
	case m.Name == "Value" && len(all) == 1:
		d.field(m, m.Wire.Get(all[0].number), all[0].known)
	case m.Wraps() != 0 || (m.Name == "Struct" || m.Name == "ListValue") && len(m.Wire) == 1 && m.Wire[0].Many():
		d.field(m, m.Wire[0], valuesOf(all, m.Wire[0]))
	default:
		return false
	}
	return true
}

func (d *decoder) time(instant bool, all []values) bool {
	var parts [2]int64
	for _, v := range all {
		p := v.known[len(v.known)-1]
		if v.number > 2 || p.wire != protowire.VarintType {
			return false
		}
		bits, _ := consume(p.wire, d.payload[p.start:p.end])
		parts[v.number-1] = int64(bits)
	}
	const year1, year10000, tenMillennia = -62135596800, 253402300800, 315576000000
	seconds, nanos, sign := parts[0], parts[1], ""
	if !instant && seconds <= 0 && nanos <= 0 && seconds|nanos != 0 {
		seconds, nanos, sign = -seconds, -nanos, "-"
	}
	fraction := "." + strconv.FormatInt(1e9+nanos, 10)[1:]
	for strings.HasSuffix(fraction, "000") {
		fraction = strings.TrimSuffix(fraction, "000")
	}
	switch fraction = strings.TrimSuffix(fraction, "."); {
	case nanos < 0 || nanos >= 1e9:
		return false
	case instant && year1 <= seconds && seconds < year10000:
		d.quote(time.Unix(seconds, 0).UTC().Format("2006-01-02T15:04:05") + fraction + "Z")
	case !instant && 0 <= seconds && seconds <= tenMillennia:
		d.quote(sign + strconv.FormatInt(seconds, 10) + fraction + "s")
	default:
		return false
	}
	return true
}
