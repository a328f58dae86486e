package avro

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// fitScalar fits JSON to a primitive, an enum or a fixed. It reads what logical_json.go prints.
func fitScalar(n *node, v jsontree.Value) (value datum, err error) {
	value.typ = n
	switch {
	case n.kind == kindInt || n.kind == kindLong:
		value.number, err = fitInteger(n, v)
	case n.kind == kindFloat:
		value.real, err = jsonrecord.Float(v, 32)
	case n.kind == kindDouble:
		value.real, err = jsonrecord.Float(v, 64)
	case n.kind == kindBytes || n.kind == kindFixed:
		value.text, err = fitBytes(n, v)
	case !n.mayTake(v):
		err = wrongKind(n, v)
	case n.kind == kindEnum:
		value.number = int64(n.symbolIndex(v.Str()))
		if value.number < 0 {
			err = fmt.Errorf("%s has no symbol %.80q; it has %s", n.title(), v.Str(), listed(n.symbols))
		}
	case v.True():
		value.number = 1
	default:
		value.text = v.Str()
	}
	return value, err
}

func wrongKind(n *node, v jsontree.Value) error {
	return fmt.Errorf("expected %s but found %s", n.title(), jsonrecord.Describe(v))
}

// timeLayouts holds the layout of each logical type that is a date or a time.
var timeLayouts = map[compat.Kind]string{
	compat.KindDate:           time.DateOnly,
	compat.KindTime:           time.TimeOnly,
	compat.KindTimestamp:      time.RFC3339,
	compat.KindLocalTimestamp: "2006-01-02T15:04:05",
}

// fitInteger reads an int or a long. A date or a time may be a string, or its number of units.
func fitInteger(n *node, v jsontree.Value) (int64, error) {
	bits := 64
	if n.kind == kindInt {
		bits = 32
	}
	if v.Kind() == jsontree.Number {
		return jsonrecord.Integer(v.Raw(), bits, true)
	}
	l := n.logical()
	layout, isTime := timeLayouts[l.meaning]
	if !isTime || v.Kind() != jsontree.String {
		return 0, wrongKind(n, v)
	}
	instant, err := jsonrecord.Time(v.Str(), layout, l.scale)
	if err != nil {
		return 0, err
	}
	number, err := jsonrecord.Integer(l.units(instant).String(), bits, true)
	if err != nil {
		return 0, fmt.Errorf("%s is outside the range of %s", v.Raw(), l.name)
	}
	return number, nil
}

// units counts the days or the fractions of a second that stand for a date or a time.
func (l logical) units(instant time.Time) *big.Int {
	seconds := instant.Unix()
	switch l.meaning {
	case compat.KindDate:
		return big.NewInt(seconds / secondsPerDay)
	case compat.KindTime:
		seconds = int64(instant.Hour()*3600 + instant.Minute()*60 + instant.Second())
	}
	fraction := int64(instant.Nanosecond()) / (int64(time.Second) / l.perSecond())
	units := new(big.Int).Mul(big.NewInt(seconds), big.NewInt(l.perSecond()))
	return units.Add(units, big.NewInt(fraction))
}

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// fitBytes reads bytes or a fixed: a decimal, a duration or a UUID if the logical type says
// so, and otherwise a string with one character for each byte.
func fitBytes(n *node, v jsontree.Value) (string, error) {
	switch l := n.logical(); {
	case l.meaning == compat.KindDecimal:
		return fitDecimal(n, v)
	case l.name == "duration":
		return fitDuration(v)
	case v.Kind() != jsontree.String:
		return "", wrongKind(n, v)
	case l.meaning == compat.KindUUID:
		if !uuidPattern.MatchString(v.Str()) {
			return "", wrongKind(n, v)
		}
		raw, err := hex.DecodeString(strings.ReplaceAll(v.Str(), "-", ""))
		return string(raw), err
	}
	raw, intact := latin1(v.Str())
	if !intact {
		return "", errors.New(`bytes are written with one character for each byte, so none can be above \u00FF`)
	}
	if n.kind == kindFixed && len(raw) != n.size {
		return "", fmt.Errorf("%s has %d bytes, not %d", n.title(), n.size, len(raw))
	}
	return raw, nil
}

// fitDecimal gives a number's unscaled value, big-endian and in two's complement.
func fitDecimal(n *node, v jsontree.Value) (string, error) {
	if v.Kind() != jsontree.Number {
		return "", fmt.Errorf("expected a number for %s but found %s", n.label(), jsonrecord.Describe(v))
	}
	l := n.logical()
	unscaled, err := jsonrecord.Scaled(v.Raw(), l.scale)
	if err != nil {
		return "", err
	}
	if len(new(big.Int).Abs(unscaled).String()) > l.precision {
		return "", fmt.Errorf("%.60s has too many digits for %s", v.Raw(), n.label())
	}
	// A negative number has the inverted bits of one that is not negative.
	negative := unscaled.Sign() < 0
	if negative {
		unscaled.Not(unscaled)
	}
	size := unscaled.BitLen()/8 + 1 // This leaves room for the sign.
	if n.kind == kindFixed {
		size = n.size // The precision of a valid decimal fits its size.
	}
	if size > maxDecimalBytes {
		return "", fmt.Errorf("the decimal is longer than the limit of %d bytes", maxDecimalBytes)
	}
	raw := unscaled.FillBytes(make([]byte, size))
	if negative {
		for i := range raw {
			raw[i] = ^raw[i]
		}
	}
	return string(raw), nil
}

// fitDuration gives the three little-endian numbers of a duration.
func fitDuration(v jsontree.Value) (string, error) {
	parts := []string{"months", "days", "milliseconds"}
	var raw []byte
	for _, name := range parts {
		if v.Len() != len(parts) || v.Get(name).Kind() != jsontree.Number {
			return "", errors.New(`a duration is an object with just the numbers "months", "days" and "milliseconds"`)
		}
		number, err := jsonrecord.Integer(v.Get(name).Raw(), 32, false)
		if err != nil {
			return "", err
		}
		raw = binary.LittleEndian.AppendUint32(raw, uint32(number))
	}
	return string(raw), nil
}
