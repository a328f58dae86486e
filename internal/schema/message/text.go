package message

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// Bytes reads a message that is given in an encoding: "raw", "hex" or "base64".
// Without one it guesses, which is safe for a message that holds its own frame,
// as one without a header does.
func Bytes(given []byte, encoding string, hasHeader bool) ([]byte, error) {
	text, _, err := textfile.Decode(given)
	var data []byte
	switch encoding = strings.ToLower(encoding); {
	case encoding == "":
		if data, ok := guess(text, !hasHeader); ok && err == nil && len(data) > 0 && (hasHeader || framed(data) || !framed(given)) {
			return data, nil
		}
		return given, nil
	case encoding == "raw":
		return given, nil
	case encoding != "hex" && encoding != "base64":
		return nil, errcode.Unprocessable.Errorf("%.80q is not an encoding; use raw, hex or base64.", encoding)
	case err != nil:
	case encoding == "hex":
		data, err = fromHex(text)
	default:
		data, err = fromBase64(text)
	}
	if err != nil {
		return nil, errcode.Unprocessable.Errorf("The message is not in %s: %v. Check its encoding.", encoding, err)
	}
	return data, nil
}

// guess prefers hex, unless only base64 gives the frame that is wanted: a framed
// message in base64 starts with "AA", and may hold only hexadecimal digits.
func guess(text string, wantFrame bool) ([]byte, bool) {
	asHex, notHex := fromHex(text)
	asBase64, notBase64 := fromBase64(text)
	if notHex == nil && !(wantFrame && !framed(asHex) && notBase64 == nil && framed(asBase64)) {
		return asHex, true
	}
	return asBase64, notBase64 == nil
}

// fromHex takes the separators and prefixes that dumps and debuggers print.
func fromHex(text string) ([]byte, error) {
	return hex.DecodeString(strings.NewReplacer("0x", "", "0X", "", `\x`, "", ":", "", ",", "").Replace(unspaced(text)))
}

// fromBase64 takes either alphabet, padded or not.
func fromBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(unspaced(text), "=")))
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }
