package message

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// This file reads the dumps of xxd, hexdump, od and Wireshark. Each line has an offset, groups
// of digits, and perhaps the same bytes as text. The offsets show whether lines are missing.

// maxRepeated bounds the message that a dump's "*" lines may stand for.
const maxRepeated = 8 << 20

var (
	// dumpStart matches a first offset that is set off as plain hex would not be: by a colon or
	// several spaces, by its odd length, or by the offset on the next line.
	dumpStart = regexp.MustCompile(`^\s*(?:0{7,8}: |0{4,8} {2,}[[:xdigit:]]{2}\s|0{7} |0{6} .*\n0000[01][[:xdigit:]]\s)`)
	// xxdLine and spacedLine have the offset and the digits as their groups. xxd ends its digits
	// with two spaces. The others put two in the middle of the digits, and have at most 16 groups.
	xxdLine    = regexp.MustCompile(`^([[:xdigit:]]+):((?: [[:xdigit:]]+)*)(?:  |$)`)
	spacedLine = regexp.MustCompile(`^([[:xdigit:]]+)(?: +([[:xdigit:]]+(?: {1,2}[[:xdigit:]]+){0,15}))?(?:  | [|>]|$)`)
)

func isDump(text string) bool { return dumpStart.MatchString(text) }

// dumpLine is one line of a dump.
type dumpLine struct {
	number int
	// offset stays text, since only the whole dump tells whether it is hex or octal.
	offset string
	data   []byte
	// afterRepeats is set if a "*" stands for repeats of the line before.
	afterRepeats bool
	// inWords is set if the groups were 16-bit numbers, of which the last may be padded.
	inWords bool
}

func fromDump(text string) ([]byte, error) {
	lines, err := readDumpLines(text)
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	// od counts in octal, with seven digits. So does hexdump in hex, but it prints words.
	bases := []int{16, 8}
	if len(lines[0].offset) == 7 && !lines[0].inWords {
		bases = []int{8, 16}
	}
	data, err := joinDumpLines(lines, bases[0])
	if err == nil {
		return data, nil
	}
	if data, otherErr := joinDumpLines(lines, bases[1]); otherErr == nil {
		return data, nil
	}
	return nil, err
}

func readDumpLines(text string) ([]dumpLine, error) {
	var lines []dumpLine
	number, repeats := 0, false
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if line == "" || line == "*" {
			repeats = repeats || line == "*"
			continue
		}
		next, err := readDumpLine(line)
		if err != nil {
			return nil, fmt.Errorf("in line %d of the dump, %w", number, err)
		}
		next.number = number
		next.afterRepeats = repeats
		repeats = false
		lines = append(lines, next)
	}
	if repeats {
		return nil, fmt.Errorf(`%w after a "*"`, errCutShort)
	}
	return lines, nil
}

// readDumpLine reads one line. xxd's groups are bytes in their order. Those of the other tools
// tell their kind by their length: a byte or a little-endian word, in hex or in octal.
func readDumpLine(text string) (dumpLine, error) {
	if match := xxdLine.FindStringSubmatch(text); match != nil {
		data, err := hex.DecodeString(withoutSpace(match[2]))
		if err != nil {
			return dumpLine{}, errInsideByte
		}
		return dumpLine{offset: match[1], data: data}, nil
	}
	match := spacedLine.FindStringSubmatch(text)
	if match == nil {
		return dumpLine{}, fmt.Errorf("%.20q is not an offset and groups of digits", text)
	}
	line := dumpLine{offset: match[1]}
	groups := strings.Fields(match[2])
	for _, group := range groups {
		if len(group) == 1 || len(group) < len(groups[0]) {
			return dumpLine{}, errInsideByte
		}
		base := map[int]int{2: 16, 3: 8, 4: 16, 6: 8}[len(group)]
		value, err := strconv.ParseUint(group, base, 16)
		line.inWords = len(group) >= 4
		if err != nil || base == 0 || len(group) != len(groups[0]) || !line.inWords && value > 0xFF {
			return dumpLine{}, fmt.Errorf("%.20q is not a byte or a word like those before it", group)
		}
		if line.inWords {
			line.data = binary.LittleEndian.AppendUint16(line.data, uint16(value))
		} else {
			line.data = append(line.data, byte(value))
		}
	}
	return line, nil
}

// joinDumpLines puts the lines together, and checks their offsets in the given base.
func joinDumpLines(lines []dumpLine, base int) ([]byte, error) {
	var data []byte
	var previous dumpLine
	for _, line := range lines {
		parsed, err := strconv.ParseInt(line.offset, base, 32)
		offset := int(parsed)
		if line.afterRepeats && len(previous.data) > 0 && offset > len(data) {
			if offset > maxRepeated {
				return nil, fmt.Errorf(`its "*" lines stand for more than %d MiB`, maxRepeated>>20)
			}
			data = append(data, bytes.Repeat(previous.data, (offset-len(data))/len(previous.data))...)
		}
		isPadding := previous.inWords && len(line.data) == 0 && offset == len(data)-1 && data[offset] == 0
		if isPadding {
			data = data[:offset]
		}
		switch {
		case err == nil && offset == len(data):
		case len(line.data) == 0 && len(line.offset) < len(previous.offset):
			return nil, fmt.Errorf("%w in the offset of line %d", errCutShort, line.number)
		default:
			return nil, fmt.Errorf("line %d of the dump has the offset %.20s, but %d bytes come before it, so a part is missing",
				line.number, line.offset, len(data))
		}
		data = append(data, line.data...)
		previous = line
	}
	return data, nil
}
