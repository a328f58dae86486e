package message

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// notation is a way to print bytes as text.
type notation struct {
	// name is the value of an encoding that selects it.
	name string
	// marks reports whether a text is unmistakably in the notation, so that a fault in it is
	// to be reported. It is nil for hex and base64, which are told by trying them.
	marks func(text string) bool
	read  func(text string) ([]byte, error)
}

// notations is in the order in which they are tried.
var notations = []notation{
	{name: "escaped", marks: isEscaped, read: fromEscaped},
	{name: "dump", marks: isDump, read: fromDump},
	{name: "list", marks: isList, read: fromList},
	{name: "hex", read: fromHex},
	{name: "base64", read: fromBase64},
}

var (
	// errCutShort is wrapped by the error for a text that ends too early.
	errCutShort   = errors.New("it is cut short")
	errInsideByte = fmt.Errorf("%w in the middle of a byte", errCutShort)
	// errNoNotation says that a text is in none of the notations.
	errNoNotation = errors.New("it is in no known notation")
)

// Bytes reads a message that is given in an encoding: "raw", or the name of a notation.
// Without one it guesses. The guess is safe if there is no header, because the
// message must then start with a magic byte.
func Bytes(given []byte, encoding string, hasHeader bool) ([]byte, error) {
	encoding = strings.ToLower(encoding)
	switch encoding {
	case "":
		return guessBytes(given, hasHeader)
	case "raw":
		return given, nil
	}
	i := slices.IndexFunc(notations, func(n notation) bool { return n.name == encoding })
	if i < 0 {
		return nil, errcode.Unprocessable.Errorf("%.80q is not an encoding; use raw, hex, base64, escaped, dump or list.", encoding)
	}
	data, err := notations[i].read(textOf(given))
	if err != nil {
		return nil, unreadable(fmt.Sprintf("The message is not in %s", encoding), err)
	}
	return data, nil
}

// unreadable words the fault of a text. lead is used unless the text is merely cut short.
func unreadable(lead string, err error) error {
	if errors.Is(err, errCutShort) {
		return errcode.Unprocessable.Errorf("The message cannot be read: %v. Copy all of it.", err)
	}
	return errcode.Unprocessable.Errorf("%s: %v. Check its encoding.", lead, err)
}

// textOf reads a file as an editor saved it. What is not valid text stays as it is, since
// some tools escape only the control characters and print the other bytes raw.
func textOf(given []byte) string {
	text, _, err := textfile.Decode(given)
	if err != nil {
		return string(given)
	}
	return text
}

// guessBytes reads a message that is in one of the notations, and takes any other as raw.
func guessBytes(given []byte, hasHeader bool) ([]byte, error) {
	if !hasHeader && startsWithMagic(given) {
		return given, nil
	}
	text := textOf(given)
	if hasHeader && mayBePayload(text) {
		return given, nil
	}
	data, err := fromText(text, !hasHeader)
	// A raw payload may start with a quote or a bracket by chance: Avro writes the number 17 as a quote.
	onlyStartsLikeText := hasHeader && err != nil && !byteEscape.MatchString(text) && strings.IndexAny(text, `"'[{`) == 0
	switch {
	case errors.Is(err, errNoNotation), strings.TrimSpace(text) == "", onlyStartsLikeText:
		return given, nil
	case err != nil:
		return nil, unreadable("The message cannot be read", err)
	}
	return data, nil
}

// mayBePayload reports whether a text without a frame is better taken for a raw payload. That
// is so if it has a control character, or if it is JSON and not hex as well.
func mayBePayload(text string) bool {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }) {
		return true
	}
	_, hexErr := fromHex(text)
	return hexErr != nil && json.Valid([]byte(text))
}

// fromText reads a text in whichever notation it is. wantFrame says that the bytes should
// start with a frame.
func fromText(text string, wantFrame bool) ([]byte, error) {
	for _, n := range notations {
		if n.marks == nil || !n.marks(text) {
			continue
		}
		data, err := n.read(text)
		if err == nil && wantFrame && !startsWithMagic(data) {
			// Quotes may be around hex or base64, as when it was copied from JSON.
			if inner, err := fromHexOrBase64(string(data), true); !errors.Is(err, errNoNotation) {
				return inner, err
			}
		}
		return data, err
	}
	return fromHexOrBase64(text, wantFrame)
}

var (
	// framedHex and framedBase64 match the start of a message with a frame.
	framedHex    = regexp.MustCompile(`^0[013]`)
	framedBase64 = regexp.MustCompile(`^A(?:[A-Za-f]|w[AU])`)
	// plainHex matches what is hex and hardly base64, which mixes the two cases.
	plainHex = regexp.MustCompile(`^([0-9a-f]{5,}|[0-9A-F]{5,})$`)
)

// fromHexOrBase64 prefers hex, unless a frame is wanted and only base64 gives one. A
// framed message in base64 starts with "AA", and may by chance be valid hex as well.
func fromHexOrBase64(text string, wantFrame bool) ([]byte, error) {
	asHex, hexErr := fromHex(text)
	asBase64, base64Err := fromBase64(text)
	digits := hexDigits(text)
	switch {
	case wantFrame && framedBase64.MatchString(withoutSpace(text)) && (base64Err == nil || errors.Is(base64Err, errCutShort)):
		return asBase64, base64Err
	case hexErr == nil:
		return asHex, nil
	case wantFrame && framedHex.MatchString(digits), plainHex.MatchString(digits):
		return nil, hexErr
	case base64Err == nil:
		return asBase64, nil
	default:
		return nil, errNoNotation
	}
}

var (
	// hexDecoration removes the separators and prefixes that dumps and debuggers print.
	hexDecoration = strings.NewReplacer("0x", "", "0X", "", `\x`, "", ":", "", ",", "", "-", "")
	// standardAlphabet turns URL-safe base64 into the standard kind.
	standardAlphabet = strings.NewReplacer("-", "+", "_", "/")
	// ellipsis matches the end of a text that a tool has shortened, as in "00 0e ... 20 more bytes".
	ellipsis = regexp.MustCompile(`\s*(\.\.\.|…)[^.…]{0,40}$`)
)

func hexDigits(text string) string { return hexDecoration.Replace(withoutSpace(text)) }

// cutEllipsis gives the text before the dots with which a tool has shortened it, and an error
// if there are such dots.
func cutEllipsis(text string) (string, error) {
	if at := ellipsis.FindStringIndex(text); at != nil {
		return text[:at[0]], fmt.Errorf("%w by the tool that printed it, at %q", errCutShort, strings.TrimSpace(text[at[0]:]))
	}
	return text, nil
}

func fromHex(text string) ([]byte, error) {
	text, shortened := cutEllipsis(text)
	data, err := hex.DecodeString(hexDigits(text))
	invalid, hasInvalid := errors.AsType[hex.InvalidByteError](err)
	switch {
	case hasInvalid:
		return nil, fmt.Errorf("%q after %d bytes is no hex digit", []byte{byte(invalid)}, len(data))
	case shortened != nil:
		return nil, shortened
	case err != nil:
		return nil, errInsideByte
	}
	return data, nil
}

var base64Digits = regexp.MustCompile(`^[A-Za-z0-9+/]*$`)

// fromBase64 takes either alphabet, padded or not.
func fromBase64(text string) ([]byte, error) {
	text, shortened := cutEllipsis(text)
	digits := standardAlphabet.Replace(strings.TrimRight(withoutSpace(text), "="))
	// Strict decoding also notices most texts that end between two digits of a byte.
	data, err := base64.RawStdEncoding.Strict().DecodeString(digits)
	switch {
	case err != nil && !base64Digits.MatchString(digits):
		return nil, err
	case shortened != nil:
		return nil, shortened
	case err != nil:
		return nil, errInsideByte
	}
	return data, nil
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// Text prints a message in "hex" or "base64". Without an encoding it is hex.
func Text(data []byte, encoding string) (string, error) {
	switch strings.ToLower(encoding) {
	case "", "hex":
		return hex.EncodeToString(data), nil
	case "base64":
		return base64.StdEncoding.EncodeToString(data), nil
	default:
		return "", errcode.Unprocessable.Errorf("%.80q is not an encoding for text; use hex or base64.", encoding)
	}
}
