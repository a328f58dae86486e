package message

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// This file reads bytes that are printed as a list of numbers: [0, 14, -2] by Java,
// [0 14 254] and []byte{0x0, 0xe, 0xfe} by Go, and <Buffer 00 0e fe> by Node.js.

var (
	// listOpening matches the bracket before a list's first number, with the name of its type.
	listOpening = regexp.MustCompile(`^\s*(?:\[\](?:byte|uint8)\{|<Buffer|\[|\{)\s*`)
	// firstItem matches the start of a list's items.
	firstItem = regexp.MustCompile(`^(?:-?\d|[[:xdigit:]]{2}\s)`)
	// bareList matches the start of a list without brackets. In hex, a magic byte would have two digits.
	bareList = regexp.MustCompile(`^\s*(?:0x)?[013][\s,]+(?:0x|-)?[[:xdigit:]]`)
)

func isList(text string) bool {
	opening := listOpening.FindString(text)
	return opening != "" && firstItem.MatchString(text[len(opening):]) || bareList.MatchString(text)
}

// fromList reads a list of numbers, with or without brackets around it.
func fromList(text string) ([]byte, error) {
	text, err := cutEllipsis(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	opening := listOpening.FindString(text)
	items := strings.TrimRight(text[len(opening):], "]}>")
	if opening != "" && len(opening)+len(items) == len(text) {
		return nil, fmt.Errorf("%w before its closing bracket", errCutShort)
	}
	numbers := strings.Fields(strings.ReplaceAll(items, ",", " "))
	// Decimal numbers have no leading zeros.
	usualBase := 10
	isPadded := len(numbers) > 0 && len(numbers[0]) == 2 && numbers[0][0] == '0'
	if isPadded || strings.HasPrefix(opening, "<Buffer") {
		usualBase = 16
	}
	data := make([]byte, len(numbers))
	for i, number := range numbers {
		base := usualBase
		digits, isHex := strings.CutPrefix(strings.ToLower(number), "0x")
		if isHex {
			base = 16
		}
		value, err := strconv.ParseInt(digits, base, 16)
		if err != nil || value < math.MinInt8 || value > math.MaxUint8 {
			return nil, fmt.Errorf("%.20q after %d bytes is no byte", number, i)
		}
		data[i] = byte(value)
	}
	return data, nil
}
