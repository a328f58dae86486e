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

	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// numberGroup holds the wire fields of a message that share a number. Those that do not
// match the schema's field of that number are unknown.
type numberGroup struct {
	number         int32
	known, unknown []wireField
}

// groupByNumber reads the parts of a message, and groups its wire fields by ascending number.
func (d *decoder) groupByNumber(m *tree.Message, parts []wireField) []numberGroup {
	if len(d.path) > maxDepth && len(parts) > 0 {
		d.fail(parts[0].start, "messages nest deeper than the limit of %d levels", maxDepth)
	}
	var all []numberGroup
	for _, wf := range d.split(m, parts) {
		if len(all) == 0 || all[len(all)-1].number != wf.number {
			all = append(all, numberGroup{number: wf.number})
		}
		if last := &all[len(all)-1]; declaredField(m, wf) != nil {
			last.known = append(last.known, wf)
		} else {
			last.unknown = append(last.unknown, wf)
		}
	}
	return all
}

// valuesOf returns the wire fields that are values of f.
func valuesOf(all []numberGroup, f *tree.Field) []wireField {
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

// key starts a member of a JSON object.
func (d *decoder) key(name string) {
	d.comma()
	d.quote(name)
	d.write(":")
}

// quote writes a JSON string. It escapes every unprintable character, since records end up in
// terminals.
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
				// Adding a fifth digit and cutting it off again pads the number to four digits.
				d.write(`\u` + strconv.FormatUint(0x10000|uint64(unit), 16)[1:])
			}
		}
	}
	d.write(`"`)
}

// message writes a message as a JSON object, or in its special form if it is a well-known
// type.
func (d *decoder) message(m *tree.Message, parts []wireField) {
	all := d.groupByNumber(m, parts)
	if d.err != nil {
		return
	}
	if hasSpecialForm(m) && d.wellKnown(m, all) {
		return
	}
	d.write("{")
	d.members(m, parts, all)
	d.write("}")
}

// members writes the fields of a message into an open JSON object.
func (d *decoder) members(m *tree.Message, parts []wireField, all []numberGroup) {
	// Counting the required fields is enough to tell that none is missing.
	required := 0
	for _, v := range all {
		if len(v.known) > 0 && d.canContinue(v.known[0]) {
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
	if len(parts) > 0 && required < d.requiredIn(m) {
		d.failMissing(m, all, parts[len(parts)-1].end)
	}
}

// requiredIn returns the number of required fields that a message declares.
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

// failMissing reports the first required field that the message lacks.
func (d *decoder) failMissing(m *tree.Message, all []numberGroup, at int32) {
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

// markedWireTypes names the wire types that look like others in the JSON of an unknown field.
var markedWireTypes = map[protowire.Type]string{
	protowire.Fixed32Type:    "fixed32",
	protowire.Fixed64Type:    "fixed64",
	protowire.StartGroupType: "group",
}

// unknown writes the values of an unknown field as a list under its number: integers as they
// are, and all else in base64.
func (d *decoder) unknown(v numberGroup) {
	d.key(strconv.Itoa(int(v.number)))
	d.write("[")
	for _, wf := range v.unknown {
		d.comma()
		if name, ok := markedWireTypes[wf.wire]; ok {
			d.marks = append(d.marks, jsonrecord.Mark{Offset: len(d.out), Branch: name})
		}
		if wf.wire == protowire.BytesType || wf.wire == protowire.StartGroupType {
			d.base64(wf)
		} else {
			bits, _ := consumeNumber(wf.wire, d.payload[wf.start:wf.end])
			d.out = strconv.AppendUint(d.out, bits, 10)
		}
	}
	d.write("]")
}

func (d *decoder) base64(wf wireField) {
	d.write(`"`)
	d.out = base64.StdEncoding.AppendEncode(d.out, d.payload[wf.start:wf.end])
	d.write(`"`)
}

// field writes the value of a field, or its zero value if it does not occur. Of a single
// scalar that occurs several times, the last value counts.
func (d *decoder) field(m *tree.Message, f *tree.Field, values []wireField) {
	defer d.enter(f.RecordName())()
	switch body := d.entries.Body(m, f); {
	case f.IsMap():
		d.object(body, values)
	case f.IsRepeated():
		d.write("[")
		for i := 0; i < len(values) && d.canContinue(values[i]); i++ {
			d.elements(m, f.Type, values[i])
		}
		d.write("]")
	case body != nil:
		d.message(body, values)
	case len(values) > 0:
		d.value(m, f.Type, values[len(values)-1])
	default:
		d.value(m, f.Type, wireField{})
	}
}

// elements writes the list elements in one wire field, which holds several if it is packed.
func (d *decoder) elements(m *tree.Message, t tree.Type, wf wireField) {
	if !t.Encoding().Packable() || wf.wire != protowire.BytesType {
		d.comma()
		d.value(m, t, wf)
		return
	}
	for wf.start < wf.end && d.canContinue(wf) {
		bits, length := consumeNumber(t.Encoding().WireType(), d.payload[wf.start:wf.end])
		if length < 0 {
			d.fail(wf.start, "the packed list ends inside a value")
			return
		}
		d.comma()
		d.number(t, bits)
		wf.start += int32(length)
	}
}

// object writes a map as a JSON object. If a key occurs several times, its last entry counts.
func (d *decoder) object(entry *tree.Message, values []wireField) {
	var keys []string
	last := map[string][]wireField{}
	for i := 0; i < len(values) && d.canContinue(values[i]); i++ {
		all := d.groupByNumber(entry, values[i:i+1])
		if entry.Key.Type.Scalar == 0 || entry.Key.IsRepeated() {
			d.fail(values[i].start, "the schema gives this map no valid key")
			return
		}
		// Write the key to get its JSON, and then take it back out of the output.
		mark := len(d.out)
		d.field(entry, entry.Key, valuesOf(all, entry.Key))
		key := string(d.out[mark:])
		d.out = d.out[:mark]
		if !strings.HasPrefix(key, `"`) {
			key = `"` + key + `"`
		}
		if _, seen := last[key]; !seen {
			keys = append(keys, key)
		}
		last[key] = valuesOf(all, entry.Value)
		if last[key] == nil && entry.Value.Type.Message != nil {
			// An absent value is an empty message, which may lack required fields.
			last[key] = []wireField{{start: values[i].end, end: values[i].end}}
		}
	}
	d.write("{")
	for i := 0; i < len(keys) && d.canContinue(values[i]); i++ {
		d.comma()
		d.write(keys[i] + ":")
		d.field(entry, entry.Value, last[keys[i]])
	}
	d.write("}")
}

// value writes one value of type t. m is the message around it, whose syntax decides whether a
// string must be valid UTF-8.
func (d *decoder) value(m *tree.Message, t tree.Type, wf wireField) {
	switch raw := d.payload[wf.start:wf.end]; {
	case t.Message != nil:
		d.message(t.Message, []wireField{wf})
	case t.Encoding().Packable():
		bits, _ := consumeNumber(t.Encoding().WireType(), raw)
		d.number(t, bits)
	case t.Scalar != tree.String:
		d.base64(wf)
	case m.File.Proto3() && !utf8.Valid(raw):
		d.fail(wf.start, "the string is not valid UTF-8")
	default:
		d.quote(string(raw))
	}
}

// consumeNumber reads one number of a wire type. It returns zero and a negative length if raw
// is cut short.
func consumeNumber(wire protowire.Type, raw []byte) (bits uint64, length int) {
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

// number writes the bits of a number as the type t. 64-bit integers are quoted, as in
// Protobuf's JSON mapping.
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

// float writes a float or a double. JSON has no numbers for NaN and the infinities, so they
// are strings.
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

// symbol writes an enum value by its name, or as a number if the enum has no name for it.
func (d *decoder) symbol(e *tree.Enum, number int32) {
	if d.symbols[e] == nil {
		d.symbols[e] = e.Names()
	}
	switch name, ok := d.symbols[e][number]; {
	case e.FullName == nullValue:
		d.write("null")
	case ok:
		d.quote(name)
	default:
		d.out = strconv.AppendInt(d.out, int64(number), 10)
	}
}
