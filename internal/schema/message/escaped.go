package message

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// This file reads bytes that are printed as text with escapes: \x00\x0E\x04hi by Kafka's
// BytesDeserializer, b'\x00\x0e\x04hi' by Python, "\u0000\u000e\u0004hi" in JSON, and
// "\000\016\004hi" by C and Protobuf's text format.

var (
	// literalStart matches the start of a quoted literal, up to its opening quote.
	literalStart = regexp.MustCompile(`^\s*(?:bytearray\()?b?['"]`)
	// byteEscape matches an escape that gives a byte by its number.
	byteEscape = regexp.MustCompile(`\\(?:x[[:xdigit:]]{2}|u00[[:xdigit:]]{2}|[0-3][0-7]{2})`)
	// onlyHexEscapes matches a text that has nothing but \x escapes and separators.
	onlyHexEscapes = regexp.MustCompile(`^\s*(?:\\x[[:xdigit:]]{2}[\s,:]*)+$`)
	// needlessEscape matches an escape that a tool would have printed as a character, or a
	// separator after the first escape. Either shows that \x is just a prefix of hex.
	needlessEscape = regexp.MustCompile(`^\s*\\x..[\s,:]|\\x(?:[2346][[:xdigit:]]|5[^cC]|7[^fF])`)
	// postgresHex matches hex with one \x before all of it, as PostgreSQL prints bytes.
	postgresHex = regexp.MustCompile(`^\s*\\x[[:xdigit:]\s]*$`)
	// unfinishedEscape matches the start of an escape.
	unfinishedEscape = regexp.MustCompile(`^\\(?:x[[:xdigit:]]?|u[[:xdigit:]]{0,3}|[0-3][0-7]?)?$`)
	// lineBreaks are added by terminals and editors. A tool prints its own as escapes.
	lineBreaks = strings.NewReplacer("\r", "", "\n", "")
)

func isEscaped(text string) bool {
	if literalStart.MatchString(text) {
		return true
	}
	isHex := postgresHex.MatchString(text) || onlyHexEscapes.MatchString(text) && needlessEscape.MatchString(text)
	return !isHex && !isDump(text) && byteEscape.MatchString(text)
}

// fromEscaped reads a text with escapes, with or without quotes around it.
func fromEscaped(text string) ([]byte, error) {
	text = lineBreaks.Replace(text)
	opening := literalStart.FindString(text)
	text = text[len(opening):]
	if indented := strings.TrimLeft(text, " \t"); opening == "" && framedEscape.MatchString(indented) {
		text = indented
	}
	var data []byte
	for text != "" {
		if opening != "" && text[0] == opening[len(opening)-1] {
			if rest := strings.Trim(text[1:], " \t),"); rest != "" {
				return nil, fmt.Errorf("%.20q follows the closing quote", rest)
			}
			return data, nil
		}
		var err error
		data, text, err = appendCharacter(data, text)
		if err != nil {
			return nil, err
		}
	}
	if opening != "" {
		return nil, fmt.Errorf("%w before its closing quote", errCutShort)
	}
	return data, nil
}

// framedEscape matches the escape of a magic byte.
var framedEscape = regexp.MustCompile(`^\\(?:x0|u000|00)[013]`)

// appendCharacter appends the bytes of the first character or escape in a text, and returns
// the rest of the text.
func appendCharacter(data []byte, text string) ([]byte, string, error) {
	switch {
	case strings.HasPrefix(text, string(utf8.RuneError)):
		return nil, "", errReplaced
	case text[0] != '\\':
		return append(data, text[0]), text[1:], nil
	case len(text) <= len(`\u000`) && unfinishedEscape.MatchString(text):
		return nil, "", errInsideByte
	case strings.IndexByte(`'"/`, text[1]) >= 0:
		return append(data, text[1]), text[2:], nil
	}
	value, _, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil && text[1] == '0':
		return append(data, 0), text[2:], nil // Rust and C print a zero as \0.
	case err != nil:
		return nil, "", fmt.Errorf("%.6q after %d bytes is no escape", text, len(data))
	case value == utf8.RuneError:
		return nil, "", errReplaced
	case value > 0xFF:
		return utf8.AppendRune(data, value), rest, nil
	default:
		return append(data, byte(value)), rest, nil
	}
}

var errReplaced = errors.New("the tool that printed it took it for text, and replaced some of its bytes with U+FFFD")
