// Package decimal works on JSON numbers as digits and an exponent. An exponent
// is never expanded into digits, so 1e999999999 costs no more than 1.
package decimal

import (
	"math/big"
	"strconv"
	"strings"
)

// Number is Digits times ten to the power of Exponent. As in Java's BigDecimal,
// 1.5 and 1.50 are different Numbers.
type Number struct {
	Negative bool
	// Digits has no leading zeros, and is empty for zero.
	Digits   string
	Exponent int64
}

// Parse splits a valid JSON number whose exponent fits 32 bits.
func Parse(text string) Number {
	var n Number
	text, n.Negative = strings.CutPrefix(text, "-")
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		n.Exponent, _ = strconv.ParseInt(text[e+1:], 10, 64)
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	n.Digits = strings.TrimLeft(whole+fraction, "0")
	n.Exponent -= int64(len(fraction))
	return n
}

// lowestPlain is the smallest power of ten that is printed without an exponent.
const lowestPlain = -6

// Append prints the number as Java's BigDecimal does.
func (n Number) Append(dst []byte) []byte {
	digits := n.Digits
	if digits == "" {
		digits = "0"
	} else if n.Negative {
		dst = append(dst, '-')
	}
	// leading is the power of ten of the first digit.
	leading := int64(len(digits)) - 1 + n.Exponent
	switch {
	case n.Exponent == 0:
		return append(dst, digits...)
	case n.Exponent < 0 && leading >= 0:
		dst = append(dst, digits[:leading+1]...)
		dst = append(dst, '.')
		return append(dst, digits[leading+1:]...)
	case n.Exponent < 0 && leading >= lowestPlain:
		dst = append(dst, "0.00000"[:1-leading]...)
		return append(dst, digits...)
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(dst, '.')
		dst = append(dst, digits[1:]...)
	}
	dst = append(dst, 'E')
	if leading >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, leading, 10)
}

// String prints the number as [Number.Append] does.
func (n Number) String() string { return string(n.Append(nil)) }

// IsZero reports whether the number is zero, in any spelling.
func (n Number) IsZero() bool { return n.Digits == "" }

// Reduced drops trailing zeros, so that equal values are equal Numbers.
func (n Number) Reduced() Number {
	if n.IsZero() {
		return Number{}
	}
	digits := strings.TrimRight(n.Digits, "0")
	dropped := int64(len(n.Digits) - len(digits))
	return Number{Negative: n.Negative, Digits: digits, Exponent: n.Exponent + dropped}
}

// Truncated drops the fraction.
func (n Number) Truncated() Number {
	if n.Exponent >= 0 {
		return n
	}
	whole := max(int64(len(n.Digits))+n.Exponent, 0)
	return Number{Negative: n.Negative, Digits: n.Digits[:whole]}
}

// Int32 is the low 32 bits of the whole part, as a Java cast gives them.
func (n Number) Int32() int32 {
	n = n.Truncated()
	var low int32
	for _, digit := range n.Digits {
		low = low*10 + digit - '0'
	}
	for range min(n.Exponent, 32) { // Each factor of ten shifts a bit out.
		low *= 10
	}
	if n.Negative {
		return -low
	}
	return low
}

// Divides reports whether m is a whole multiple of n.
func (n Number) Divides(m Number) bool {
	n, m = n.Reduced(), m.Reduced()
	if n.IsZero() || m.IsZero() {
		return m.IsZero()
	}
	if m.Exponent < n.Exponent {
		return false
	}
	// Trailing zeros add only factors of 2 and 5 to m, and n has fewer than four such
	// factors for each of its digits, so further zeros cannot change the answer.
	zeros := min(m.Exponent-n.Exponent, 4*int64(len(n.Digits)))
	divisor, _ := new(big.Int).SetString(n.Digits, 10)
	dividend, _ := new(big.Int).SetString(m.Digits+strings.Repeat("0", int(zeros)), 10)
	return dividend.Rem(dividend, divisor).Sign() == 0
}

// maxRatExponent covers every float64.
const maxRatExponent = 400

// Rat is the exact value, or nil if that would take too many digits.
func (n Number) Rat() *big.Rat {
	n = n.Reduced()
	if n.Exponent > maxRatExponent || n.Exponent < -maxRatExponent || len(n.Digits) > maxRatExponent {
		return nil
	}
	value, _ := new(big.Rat).SetString(n.String())
	return value
}
