package main

// This file has what decode and encode share: where their input comes from, and how they go
// through it line by line.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxMessageBytes is more than any broker is set to take, even in hex.
const maxMessageBytes = 256 << 20

// openInput opens the standard input, a file, or the argument itself if isLiteral is set.
// literal says what such an argument would be, for the error.
func openInput(stdin io.Reader, argument string, isLiteral bool, literal string) (io.ReadCloser, error) {
	if argument == "" || argument == "-" {
		return io.NopCloser(stdin), nil
	}
	if file, err := os.Open(argument); err == nil {
		return file, nil
	}
	if !isLiteral {
		return nil, fmt.Errorf("%.200q is neither a readable file nor %s", argument, literal)
	}
	return io.NopCloser(strings.NewReader(argument)), nil
}

// readWhole reads an input that is one message or one record.
func readWhole(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxMessageBytes+1))
	if len(data) > maxMessageBytes {
		return nil, fmt.Errorf("the input has over %d MiB; give one message, or add --lines", maxMessageBytes>>20)
	}
	return data, err
}

// isBadInput reports whether an error is the fault of one message or record, and not a
// failure to find out.
func isBadInput(err error) bool {
	return errors.Is(err, errcode.Unprocessable) || errors.Is(err, errcode.SchemaNotFound)
}

// reportBadInput prints the fault of a message or a record and turns it into errRefused. It
// returns any other error unchanged.
func reportBadInput(std streams, err error) error {
	if !isBadInput(err) {
		return err
	}
	fmt.Fprintln(std.err, "registry:", terminal.Line(err.Error()))
	return errRefused
}

// eachLine handles the lines of an input as they arrive. A bad line is reported with its
// number and the rest go on, to end with errRefused. Any other error stops at once.
func eachLine(ctx context.Context, std streams, in io.Reader, handle func(number int, line []byte) error) error {
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxMessageBytes)
	var outcome error
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		err := handle(number, lines.Bytes())
		if err == nil {
			continue
		}
		outcome = reportBadInput(std, fmt.Errorf("line %d: %w", number, err))
		if !errors.Is(outcome, errRefused) {
			return outcome
		}
	}
	if err := errors.Join(lines.Err(), ctx.Err()); err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return outcome
}
