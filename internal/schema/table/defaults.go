package table

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"time"

	guid "github.com/google/uuid"
)

// icebergDefault turns a field's default, in JSON, into Iceberg's JSON for the
// same value. It is empty where Iceberg has none or the value is in doubt.
func icebergDefault(c *column, value string) string {
	var s string
	isString := strings.HasPrefix(value, `"`) && json.Unmarshal([]byte(value), &s) == nil
	whole, notWhole := strconv.ParseInt(value, 10, 64)
	_, notNumber := strconv.ParseFloat(value, 64)
	switch k := c.Type.Kind; {
	case k == boolean && (value == "true" || value == "false"),
		k == integer && notWhole == nil && whole == int64(int32(whole)),
		k == long && notWhole == nil,
		(k == float || k == double) && notNumber == nil,
		k == text && isString,
		k == list && value == "[]":
		return value
	case k == mapping && value == "{}":
		return `{"keys":[],"values":[]}`
	case k == uuid && isString:
		return uuidDefault(s)
	case k == fixed && isString, k == binary && isString && !mayBeBase64(s):
		return strconv.Quote(hex.EncodeToString(octets(s)))
	case k == decimal && isString:
		return decimalDefault(c.Type, unscaled(octets(s), c.Type.Scale))
	case k == decimal && notNumber == nil && !strings.ContainsAny(value, "eE"):
		number, _ := new(big.Rat).SetString(value)
		return decimalDefault(c.Type, number)
	case timeLayouts[k] != "" && notWhole == nil:
		return timeDefault(c, counted(c, whole))
	case timeLayouts[k] != "" && isString:
		if at, err := time.Parse(strings.Replace(timeLayouts[k], "-07:00", "Z07:00", 1), s); err == nil {
			return timeDefault(c, at)
		}
	}
	return ""
}

// octets reads a string that has one character for each byte.
func octets(s string) (bytes []byte) {
	for _, r := range s {
		bytes = append(bytes, byte(r))
	}
	return bytes
}

// mayBeBase64 marks the doubt that a shape leaves about how bytes are spelt.
func mayBeBase64(s string) bool {
	_, err := base64.StdEncoding.DecodeString(s)
	return s != "" && err == nil
}

func uuidDefault(s string) string {
	id, err := guid.Parse(s)
	if err != nil {
		if id, err = guid.FromBytes(octets(s)); err != nil {
			return ""
		}
	}
	return strconv.Quote(id.String())
}

// unscaled reads big-endian two's complement.
func unscaled(bytes []byte, scale int) *big.Rat {
	n := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(bytes))))
	}
	return new(big.Rat).SetFrac(n, powerOfTen(scale))
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func decimalDefault(t columnType, value *big.Rat) string {
	if value == nil || new(big.Rat).Abs(value).Cmp(new(big.Rat).SetInt(powerOfTen(t.Precision-t.Scale))) >= 0 {
		return ""
	}
	return strconv.Quote(value.FloatString(t.Scale))
}

var timeLayouts = map[kind]string{
	date:        time.DateOnly,
	timeOfDay:   "15:04:05.999999",
	timestamp:   "2006-01-02T15:04:05.999999999",
	timestampTZ: "2006-01-02T15:04:05.999999999-07:00",
}

// counted is the time that lies n of a column's units after the epoch.
func counted(c *column, n int64) time.Time {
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

func timeDefault(c *column, at time.Time) string {
	if at = at.UTC(); at.Year() < 0 || at.Year() > 9999 {
		return ""
	}
	return strconv.Quote(at.Format(timeLayouts[c.Type.Kind]))
}
