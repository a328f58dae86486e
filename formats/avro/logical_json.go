package avro

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

const (
	secondsPerDay = 24 * 60 * 60
	// maxDecimalBytes is the longest decimal that is turned into digits, which
	// takes more than linear time.
	maxDecimalBytes = 1024
	// maxPlainScale is the largest scale that is printed without an exponent.
	maxPlainScale = 100
)

// perSecond is how many of a time's units make a second.
func (l logical) perSecond() int64 {
	units := int64(1)
	for range l.scale {
		units *= 10
	}
	return units
}

// appendInteger appends an int or a long as JSON: a string if the logical type makes it a
// date or a time, and otherwise a number.
func (l logical) appendInteger(dst []byte, number int64) []byte {
	var layout string
	switch fraction := "." + strings.Repeat("0", l.scale); {
	case l.meaning == compat.KindDate:
		layout = time.DateOnly
		number *= secondsPerDay
	case l.meaning == compat.KindTime && 0 <= number && number < secondsPerDay*l.perSecond():
		layout = time.TimeOnly + fraction
	case l.meaning == compat.KindTimestamp:
		layout = "2006-01-02T15:04:05" + fraction + "Z"
	case l.meaning == compat.KindLocalTimestamp:
		layout = "2006-01-02T15:04:05" + fraction
	default:
		return strconv.AppendInt(dst, number, 10)
	}
	units := l.perSecond()
	instant := time.Unix(number/units, number%units*(int64(time.Second)/units))
	return jsontree.AppendString(dst, instant.UTC().Format(layout))
}

// appendBytes appends bytes or a fixed as JSON: a decimal, a UUID or a duration if the
// logical type says so, and otherwise a string with one character for each byte.
func (l logical) appendBytes(dst, raw []byte) []byte {
	switch {
	case l.meaning == compat.KindDecimal && len(raw) <= maxDecimalBytes:
		return appendDecimal(dst, raw, l.scale)
	case l.meaning == compat.KindUUID && len(raw) == 16:
		return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, raw[:4], raw[4:6], raw[6:8], raw[8:10], raw[10:])
	case l.name == "duration" && len(raw) == 12:
		part := binary.LittleEndian.Uint32
		return fmt.Appendf(dst, `{"months":%d,"days":%d,"milliseconds":%d}`, part(raw), part(raw[4:]), part(raw[8:]))
	}
	dst = append(dst, '"')
	for _, c := range raw {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case ' ' <= c && c <= '~':
			dst = append(dst, c)
		default:
			const hex = "0123456789ABCDEF"
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
		}
	}
	return append(dst, '"')
}

// appendDecimal appends a decimal. raw is its unscaled value, big-endian and in two's
// complement, and scale is the number of digits after the point.
func appendDecimal(dst, raw []byte, scale int) []byte {
	number := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		number.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))), number)
		dst = append(dst, '-')
	}
	digits := number.String()
	switch {
	case scale == 0:
		return append(dst, digits...)
	case scale > maxPlainScale:
		return fmt.Appendf(dst, "%sE-%d", digits, scale)
	}
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	return fmt.Appendf(dst, "%s.%s", digits[:len(digits)-scale], digits[len(digits)-scale:])
}
