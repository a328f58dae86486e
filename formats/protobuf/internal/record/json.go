package record

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// values is what a message holds under one number.
type values struct {
	number         int32
	known, unknown []piece
}

func (d *decoder) read(m *tree.Message, parts []piece) []values {
	if len(d.path) > maxDepth && len(parts) > 0 {
		d.fail(parts[0].start, "messages nest deeper than the limit of %d levels", maxDepth)
	}
	var all []values
	for _, p := range d.split(m, parts) {
		if len(all) == 0 || all[len(all)-1].number != p.number {
			all = append(all, values{number: p.number})
		}
		if last := &all[len(all)-1]; known(m, p) != nil {
			last.known = append(last.known, p)
		} else {
			last.unknown = append(last.unknown, p)
		}
	}
	return all
}

func valuesOf(all []values, f *tree.Field) []piece {
	for _, v := range all {
		if v.number == f.Number {
			return v.known
		}
	}
	return nil
}

func (d *decoder) write(text string) { d.out = append(d.out, text...) }

// comma separates an element or member from the one before it, if there is one.
func (d *decoder) comma() {
	if last := d.out[len(d.out)-1]; last != '{' && last != '[' {
		d.write(",")
	}
}

func (d *decoder) key(name string) {
	d.comma()
	d.quote(name)
	d.write(":")
}

// quote escapes all that does not print, since records end up in terminals.
func (d *decoder) quote(s string) {
	d.write(`"`)
	for _, r := range s {
		switch at := strings.IndexRune("\"\\\n\r\t", r); {
		case at >= 0:
			d.out = append(d.out, '\\', `"\nrt`[at])
		case unicode.IsPrint(r):
			d.out = utf8.AppendRune(d.out, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				d.write(`\u` + strconv.FormatUint(0x10000|uint64(unit), 16)[1:])
			}
		}
	}
	d.write(`"`)
}

func (d *decoder) message(m *tree.Message, parts []piece) {
	all := d.read(m, parts)
	if d.err != nil || m.File.Package == "google.protobuf" && d.wellKnown(m, all) {
		return
	}
	d.write("{")
	required := 0
	for _, v := range all {
		if len(v.known) > 0 && d.going(v.known[0]) {
			f := m.Wire.Get(v.number)
			d.key(f.RecordName())
			d.field(m, f, v.known)
			if f.Label == tree.Required {
				required++
			}
		}
		if len(v.unknown) > 0 {
			d.unknown(v)
		}
	}
	d.write("}")
	if len(parts) > 0 && required < d.requiredIn(m) {
		d.missing(m, all, parts[len(parts)-1].end)
	}
}

func (d *decoder) requiredIn(m *tree.Message) int {
	count, counted := d.required[m]
	if !counted {
		for _, f := range m.Wire {
			if f.Label == tree.Required {
				count++
			}
		}
		d.required[m] = count
	}
	return count
}

func (d *decoder) missing(m *tree.Message, all []values, at int32) {
	present := map[int32]bool{}
	for _, v := range all {
		present[v.number] = len(v.known) > 0
	}
	for _, f := range m.Wire {
		if f.Label == tree.Required && !present[f.Number] {
			d.fail(at, "the required field %s is missing", f.RecordName())
			return
		}
	}
}

// unknown shows integers as they are, and all else in base64.
func (d *decoder) unknown(v values) {
	d.key(strconv.Itoa(int(v.number)))
	d.write("[")
	for _, p := range v.unknown {
		d.comma()
		if p.wire == protowire.BytesType || p.wire == protowire.StartGroupType {
			d.base64(p)
		} else {
			bits, _ := consume(p.wire, d.payload[p.start:p.end])
			d.out = strconv.AppendUint(d.out, bits, 10)
		}
	}
	d.write("]")
}

func (d *decoder) base64(p piece) {
	d.out = append(base64.StdEncoding.AppendEncode(append(d.out, '"'), d.payload[p.start:p.end]), '"')
}

// field writes the zero value if there are no pieces.
func (d *decoder) field(m *tree.Message, f *tree.Field, pieces []piece) {
	defer d.enter(f.RecordName())()
	switch body := d.entries.Body(m, f); {
	case f.IsMap():
		d.object(body, pieces)
	case f.Many():
		d.write("[")
		for i := 0; i < len(pieces) && d.going(pieces[i]); i++ {
			d.elements(m, f.Type, pieces[i])
		}
		d.write("]")
	case body != nil:
		d.message(body, pieces)
	case len(pieces) > 0:
		d.value(m, f.Type, pieces[len(pieces)-1])
	default:
		d.value(m, f.Type, piece{})
	}
}

func (d *decoder) elements(m *tree.Message, t tree.Type, p piece) {
	if !t.Encoding().Packable() || p.wire != protowire.BytesType {
		d.comma()
		d.value(m, t, p)
		return
	}
	for p.start < p.end && d.going(p) {
		bits, length := consume(t.Encoding().WireType(), d.payload[p.start:p.end])
		if length < 0 {
			d.fail(p.start, "the packed list ends inside a value")
			return
		}
		d.comma()
		d.number(t, bits)
		p.start += int32(length)
	}
}

// object writes a map, in which the last entry of a key counts.
func (d *decoder) object(entry *tree.Message, pieces []piece) {
	var keys []string
	last := map[string][]piece{}
	for i := 0; i < len(pieces) && d.going(pieces[i]); i++ {
		all, mark := d.read(entry, pieces[i:i+1]), len(d.out)
		if entry.Key.Type.Scalar == 0 || entry.Key.Many() {
			d.fail(pieces[i].start, "the schema gives this map no valid key")
			return
		}
		d.field(entry, entry.Key, valuesOf(all, entry.Key))
		key := string(d.out[mark:])
		if d.out = d.out[:mark]; !strings.HasPrefix(key, `"`) {
			key = `"` + key + `"`
		}
		if _, seen := last[key]; !seen {
			keys = append(keys, key)
		}
		if last[key] = valuesOf(all, entry.Value); last[key] == nil && entry.Value.Type.Message != nil {
			last[key] = []piece{{start: pieces[i].end, end: pieces[i].end}} // An empty message, which may lack required fields.
		}
	}
	d.write("{")
	for i := 0; i < len(keys) && d.going(pieces[i]); i++ {
		d.comma()
		d.write(keys[i] + ":")
		d.field(entry, entry.Value, last[keys[i]])
	}
	d.write("}")
}

func (d *decoder) value(m *tree.Message, t tree.Type, p piece) {
	switch raw := d.payload[p.start:p.end]; {
	case t.Message != nil:
		d.message(t.Message, []piece{p})
	case t.Encoding().Packable():
		bits, _ := consume(t.Encoding().WireType(), raw)
		d.number(t, bits)
	case t.Scalar != tree.String:
		d.base64(p)
	case m.File.Proto3() && !utf8.Valid(raw):
		d.fail(p.start, "the string is not valid UTF-8")
	default:
		d.quote(string(raw))
	}
}

// consume returns zero and a negative length if raw holds no whole number.
func consume(wire protowire.Type, raw []byte) (bits uint64, length int) {
	switch wire {
	case protowire.Fixed32Type:
		bits, length := protowire.ConsumeFixed32(raw)
		return uint64(bits), length
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(raw)
	default:
		return protowire.ConsumeVarint(raw)
	}
}

func (d *decoder) number(t tree.Type, bits uint64) {
	s := t.Encoding()
	if s.Bits() == 32 {
		bits = uint64(uint32(bits))
	}
	if s.Class() == tree.Sint32 {
		bits = uint64(protowire.DecodeZigZag(bits))
	}
	switch {
	case t.Enum != nil:
		d.symbol(t.Enum, int32(bits))
	case s == tree.Bool:
		d.out = strconv.AppendBool(d.out, bits != 0)
	case s == tree.Float:
		d.float(float64(math.Float32frombits(uint32(bits))), 32)
	case s == tree.Double:
		d.float(math.Float64frombits(bits), 64)
	case s.Bits() == 32 && s.Signed():
		d.out = strconv.AppendInt(d.out, int64(int32(bits)), 10)
	case s.Bits() == 32:
		d.out = strconv.AppendUint(d.out, bits, 10)
	case s.Signed():
		d.quote(strconv.FormatInt(int64(bits), 10))
	default:
		d.quote(strconv.FormatUint(bits, 10))
	}
}

func (d *decoder) float(value float64, bits int) {
	switch {
	case math.IsNaN(value):
		d.quote("NaN")
	case math.IsInf(value, 1):
		d.quote("Infinity")
	case math.IsInf(value, -1):
		d.quote("-Infinity")
	default:
		d.out = strconv.AppendFloat(d.out, value, 'g', -1, bits)
	}
}

func (d *decoder) symbol(e *tree.Enum, number int32) {
	if d.symbols[e] == nil {
		d.symbols[e] = e.Names()
	}
	switch name, ok := d.symbols[e][number]; {
	case e.FullName == "google.protobuf.NullValue":
		d.write("null")
	case ok:
		d.quote(name)
	default:
		d.out = strconv.AppendInt(d.out, int64(number), 10)
	}
}
