package message

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// Bytes reads a message that is given in an encoding: "raw", "hex" or "base64".
// Without one it guesses. The guess is safe if there is no header, because the
// message must then start with a magic byte.
func Bytes(given []byte, encoding string, hasHeader bool) ([]byte, error) {
	var decode func(string) ([]byte, error)
	encoding = strings.ToLower(encoding)
	switch encoding {
	case "":
		return guessBytes(given, hasHeader), nil
	case "raw":
		return given, nil
	case "hex":
		decode = fromHex
	case "base64":
		decode = fromBase64
	default:
		return nil, errcode.Unprocessable.Errorf("%.80q is not an encoding; use raw, hex or base64.", encoding)
	}
	var data []byte
	text, _, err := textfile.Decode(given)
	if err == nil {
		data, err = decode(text)
	}
	if err != nil {
		return nil, errcode.Unprocessable.Errorf("The message is not in %s: %v. Check its encoding.", encoding, err)
	}
	return data, nil
}

// guessBytes decodes a message that reads as hex or base64, and takes any other as raw.
func guessBytes(given []byte, hasHeader bool) []byte {
	text, _, err := textfile.Decode(given)
	if err != nil {
		return given
	}
	data, ok := fromHexOrBase64(text, !hasHeader)
	if !ok || len(data) == 0 {
		return given
	}
	onlyRawHasFrame := startsWithMagic(given) && !startsWithMagic(data)
	if !hasHeader && onlyRawHasFrame {
		return given
	}
	return data
}

// fromHexOrBase64 prefers hex, unless a frame is wanted and only base64 gives one. A
// framed message in base64 starts with "AA", and may by chance be valid hex as well.
func fromHexOrBase64(text string, wantFrame bool) ([]byte, bool) {
	asHex, hexErr := fromHex(text)
	asBase64, base64Err := fromBase64(text)
	onlyBase64HasFrame := base64Err == nil && startsWithMagic(asBase64) && !startsWithMagic(asHex)
	if hexErr != nil || (wantFrame && onlyBase64HasFrame) {
		return asBase64, base64Err == nil
	}
	return asHex, true
}

var (
	// hexDecoration removes the separators and prefixes that dumps and debuggers print.
	hexDecoration = strings.NewReplacer("0x", "", "0X", "", `\x`, "", ":", "", ",", "")
	// standardAlphabet turns URL-safe base64 into the standard kind.
	standardAlphabet = strings.NewReplacer("-", "+", "_", "/")
)

func fromHex(text string) ([]byte, error) {
	return hex.DecodeString(hexDecoration.Replace(withoutSpace(text)))
}

// fromBase64 takes either alphabet, padded or not.
func fromBase64(text string) ([]byte, error) {
	unpadded := strings.TrimRight(withoutSpace(text), "=")
	return base64.RawStdEncoding.DecodeString(standardAlphabet.Replace(unpadded))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
