package table

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"

	guid "github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/compat"
)

// icebergDefault turns a field's default, in JSON, into Iceberg's JSON for the same
// value. It is empty if Iceberg cannot express the value or its meaning is unclear.
// Iceberg's Java library cannot load a schema with a default on a list, map or struct.
func icebergDefault(c *column, value string, read readBytes) string {
	var str string
	isString := strings.HasPrefix(value, `"`) && json.Unmarshal([]byte(value), &str) == nil
	bytes, isBytes := read(str)
	isBytes = isBytes && isString
	n, err := strconv.ParseInt(value, 10, 64)
	isLong := err == nil
	isInt := isLong && n == int64(int32(n))
	_, err = strconv.ParseFloat(value, 64)
	isNumber := err == nil

	kind := c.Type.Kind
	_, isTime := timeLayouts[kind]
	isDecimalAsText := kind == text && c.standsFor(compat.KindDecimal)
	switch {
	case isDecimalAsText:
		return "" // The default is the number's bytes, and not its digits.
	case kind == boolean && (value == "true" || value == "false"),
		kind == integer && isInt,
		kind == long && isLong,
		(kind == float || kind == double) && isNumber,
		kind == text && isString:
		return value
	case kind == uuid && isString:
		return uuidDefault(str, bytes)
	case kind == fixed && isBytes && len(bytes) == c.Type.Length,
		kind == binary && isBytes:
		return strconv.Quote(hex.EncodeToString(bytes))
	case kind == decimal && isBytes:
		return decimalDefault(c.Type, decodeDecimal(bytes, c.Type.Scale))
	case kind == decimal && isNumber && !strings.ContainsAny(value, "eE"):
		number, _ := new(big.Rat).SetString(value)
		return decimalDefault(c.Type, number)
	case isTime && isLong:
		return timeDefault(c, sinceEpoch(c, n))
	case isTime && isString:
		// Iceberg writes UTC as +00:00, but a schema may write it as Z.
		layout := strings.Replace(timeLayouts[kind], "-07:00", "Z07:00", 1)
		if at, err := time.Parse(layout, str); err == nil {
			return timeDefault(c, at)
		}
	}
	return ""
}

// readBytes reads a default that is written as a string and stands for bytes.
type readBytes func(string) (bytes []byte, ok bool)

// bytesReader says how a schema language writes bytes. Avro has one character for each
// byte, and Kafka Connect's JSON has base64.
func bytesReader(language compat.Format) readBytes {
	if language.Name() == "AVRO" {
		return latin1Bytes
	}
	return base64Bytes
}

func latin1Bytes(s string) ([]byte, bool) {
	var bytes []byte
	for _, r := range s {
		if r > unicode.MaxLatin1 {
			return nil, false
		}
		bytes = append(bytes, byte(r))
	}
	return bytes, true
}

func base64Bytes(s string) ([]byte, bool) {
	bytes, err := base64.StdEncoding.DecodeString(s)
	return bytes, err == nil
}

// uuidDefault reads a UUID as text, or else as its 16 bytes.
func uuidDefault(s string, bytes []byte) string {
	id, err := guid.Parse(s)
	if err != nil {
		id, err = guid.FromBytes(bytes)
	}
	if err != nil {
		return ""
	}
	return strconv.Quote(id.String())
}

// decodeDecimal reads an unscaled integer in big-endian two's complement, and scales it.
func decodeDecimal(bytes []byte, scale int) *big.Rat {
	n := new(big.Int).SetBytes(bytes)
	negative := len(bytes) > 0 && bytes[0] >= 0x80
	if negative {
		modulus := new(big.Int).Lsh(big.NewInt(1), 8*uint(len(bytes)))
		n.Sub(n, modulus)
	}
	return new(big.Rat).SetFrac(n, powerOfTen(scale))
}

func powerOfTen(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// decimalDefault is empty for a value with more digits than the type holds.
func decimalDefault(t columnType, value *big.Rat) string {
	if value == nil {
		return ""
	}
	limit := new(big.Rat).SetInt(powerOfTen(wholeDigits(t)))
	fractionDigits, _ := value.FloatPrec()
	if new(big.Rat).Abs(value).Cmp(limit) >= 0 || fractionDigits > t.Scale {
		return ""
	}
	return strconv.Quote(value.FloatString(t.Scale))
}

// timeLayouts says how Iceberg writes each kind of time in JSON.
var timeLayouts = map[kind]string{
	date:        time.DateOnly,
	timeOfDay:   "15:04:05.999999",
	timestamp:   "2006-01-02T15:04:05.999999999",
	timestampTZ: "2006-01-02T15:04:05.999999999-07:00",
}

// sinceEpoch is the time that lies n of a column's units after the Unix epoch.
func sinceEpoch(c *column, n int64) time.Time {
	switch {
	case c.Type.Kind == date:
		return time.Unix(int64(int32(n))*24*60*60, 0)
	case c.Digits == 3:
		return time.UnixMilli(n)
	case c.Digits == 9:
		return time.Unix(0, n)
	}
	return time.UnixMicro(n)
}

// timeDefault is empty for a year that does not have four digits.
func timeDefault(c *column, at time.Time) string {
	at = at.UTC()
	if at.Year() < 0 || at.Year() > 9999 {
		return ""
	}
	return strconv.Quote(at.Format(timeLayouts[c.Type.Kind]))
}
