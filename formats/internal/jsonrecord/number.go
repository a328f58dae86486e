package jsonrecord

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxExponent bounds the powers of ten that are written out in digits.
const maxExponent = 2000

// Scaled multiplies a JSON number by ten to the power of scale. It fails if the result is no
// whole number, so 1.50 and 15e-1 both give 15 at a scale of 1, and 1.55 gives an error.
func Scaled(number string, scale int) (*big.Int, error) {
	digits, exponent := reduce(number)
	exponent += int64(scale)
	switch {
	case digits == "":
		return new(big.Int), nil
	case exponent < 0 && scale == 0:
		return nil, fmt.Errorf("%.60s is not a whole number", number)
	case exponent < 0:
		return nil, fmt.Errorf("%.60s has more than %d digits after the point", number, scale)
	case exponent > maxExponent:
		return nil, fmt.Errorf("%.60s is too large", number)
	}
	scaled, _ := new(big.Int).SetString(digits+strings.Repeat("0", int(exponent)), 10)
	if number[0] == '-' {
		scaled.Neg(scaled)
	}
	return scaled, nil
}

// Integer reads a JSON number that fits an integer type of up to 64 bits. An unsigned
// value above the largest int64 is returned with the same bits.
func Integer(number string, bits int, signed bool) (int64, error) {
	whole, err := Scaled(number, 0)
	if err != nil {
		return 0, err
	}
	unused := 64 - bits
	if signed {
		least, most := int64(math.MinInt64)>>unused, int64(math.MaxInt64)>>unused
		if !whole.IsInt64() || whole.Int64() < least || whole.Int64() > most {
			return 0, fmt.Errorf("%.60s is not between %d and %d", number, least, most)
		}
		return whole.Int64(), nil
	}
	most := uint64(math.MaxUint64) >> unused
	if !whole.IsUint64() || whole.Uint64() > most {
		return 0, fmt.Errorf("%.60s is not between 0 and %d", number, most)
	}
	return int64(whole.Uint64()), nil
}

// nonFinite holds the strings that stand for the floats that JSON has no number for.
var nonFinite = map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}

// Float reads a number, "NaN", "Infinity" or "-Infinity" as a float of 32 or 64 bits.
//
// Hardly any decimal fraction is exactly a float, so the test is that no digit is lost:
// the float, printed again, must give the number. So 0.1 fits 32 bits, and 16777217 does not.
func Float(v jsontree.Value, bits int) (float64, error) {
	if special, ok := nonFinite[v.Str()]; ok {
		return special, nil
	}
	if v.Kind() != jsontree.Number {
		return 0, fmt.Errorf("expected a number but found %s", Describe(v))
	}
	value, err := strconv.ParseFloat(v.Raw(), bits)
	if err != nil {
		return 0, fmt.Errorf("%.60s is too large for a float of %d bits", v.Raw(), bits)
	}
	digits, exponent := reduce(v.Raw())
	givesNumber := func(precision, bits int) bool {
		printedDigits, printedExponent := reduce(strconv.FormatFloat(value, 'e', precision, bits))
		return printedDigits == digits && printedExponent == exponent
	}
	// A float is printed with the fewest digits that identify it, which many languages do after
	// they have widened it to 64 bits, or with a fixed number of digits.
	const fewest = -1
	if givesNumber(fewest, bits) || givesNumber(fewest, 64) || givesNumber(len(digits)-1, bits) {
		return value, nil
	}
	rounded := strconv.FormatFloat(value, 'g', fewest, bits)
	return 0, fmt.Errorf("%.60s would be rounded to %s in a float of %d bits", v.Raw(), rounded, bits)
}

// reduce splits the magnitude of a JSON number into digits and a power of ten. The digits
// have no zero at either end, so equal numbers give equal results. Zero has no digits.
func reduce(number string) (digits string, exponent int64) {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits = strings.TrimRight(padded, "0")
	if digits == "" {
		return "", 0
	}
	if power != "" {
		exponent, _ = strconv.ParseInt(power, 10, 32) // Parse has bounded it.
	}
	return digits, exponent - int64(len(fraction)) + int64(len(padded)-len(digits))
}
