package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type decodeCommand struct {
	Message  string `arg:"" optional:"" help:"A file with the message, or the message as a tool printed it. Standard input by default."`
	Lines    bool   `help:"Read many messages, one a line. A bad line is reported, and the rest go on."`
	Encoding string `placeholder:"ENCODING" help:"raw, hex, base64, escaped, dump or list. By default the message tells."`
	Header   string `placeholder:"VALUE" help:"The header __value_schema_id or __key_schema_id, in hex or base64, or its GUID."`
	Subject  string `placeholder:"SUBJECT" help:"The topic's subject, if its ids count in another context."`
	Format   string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"Print text for the record alone, or json for its schema and branches too."`
	Remote   remote `embed:"" group:"Connection"`

	From  topicFlags `embed:"" group:"Topic"`
	Kafka brokers    `embed:"" group:"Kafka"`

	// noted has the notes that have been printed.
	noted []string
}

func (*decodeCommand) examples() string {
	return `registry decode 00000000010e
kcat -C -b localhost:9092 -t orders -c 1 -f %s | registry decode --url http://127.0.0.1:8081
registry decode --header 7d3f1c52-9b0e-4a67-8c21-5e4d0b6a9f13 value.bin
registry decode --lines messages.txt
registry decode --brokers localhost:9092 --topic orders --limit 10`
}

// Help is the text that kong prints under the command's summary.
func (*decodeCommand) Help() string {
	return "Exits with 0 if every message is a record, 1 if one is none, and 2 if that could not be told."
}

func (c *decodeCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	if err := c.checkTopicFlags(given(line, "brokers")); err != nil {
		return err
	}
	if c.From.Topic != "" {
		return c.decodeTopic(ctx, std)
	}
	if err := c.checkFlags(); err != nil {
		return err
	}
	in, err := openInput(std.in, c.Message, c.argumentIsMessage(), "a message in hex, base64 or another known notation")
	if err != nil {
		return err
	}
	defer in.Close()
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	writers := upstream.New(registry).Writers(c.Subject)
	if c.Lines {
		return eachLine(ctx, std, in, func(number int, line []byte) error {
			return c.decodeLine(ctx, std, writers, number, line)
		})
	}
	input, err := readWhole(in)
	if err != nil {
		return err
	}
	data, err := message.Bytes(input, c.Encoding, c.Header != "")
	if err != nil && c.Encoding != "" {
		return err // The flag may be at fault, and not the message.
	} else if err != nil {
		return reportBadInput(std, err)
	}
	decoded, err := c.decode(ctx, writers, data)
	// Console consumers end each raw message with a line break, so try again without it.
	trimmed, hasLineBreak := bytes.CutSuffix(data, []byte("\n"))
	isRaw := bytes.Equal(input, data)
	if errors.Is(err, errcode.Unprocessable) && isRaw && hasLineBreak {
		if decoded, err := c.decode(ctx, writers, trimmed); err == nil {
			return c.print(std, decodedLine{Decoded: decoded})
		}
	}
	if err != nil {
		return reportBadInput(std, err)
	}
	return c.print(std, decodedLine{Decoded: decoded})
}

// checkFlags tries --encoding and --header on an empty message. A wrong flag says nothing
// about the real message, so it must exit with 2 and not with 1.
func (c *decodeCommand) checkFlags() error {
	if _, err := message.Bytes(nil, c.Encoding, false); err != nil {
		return err
	}
	if c.Lines && strings.EqualFold(c.Encoding, "raw") {
		return errors.New("--lines cannot read raw messages, which may hold line breaks; print them in hex, in base64 or with escapes")
	}
	if c.Header == "" {
		return nil
	}
	_, err := message.Open(nil, c.Header)
	return err
}

// argumentIsMessage reports whether the argument is in a notation for bytes, if perhaps a faulty paste.
func (c *decodeCommand) argumentIsMessage() bool {
	data, err := message.Bytes([]byte(c.Message), c.Encoding, c.Header != "")
	return err != nil || string(data) != c.Message
}

// decodeLine prints the record of one line of a stream.
func (c *decodeCommand) decodeLine(ctx context.Context, std streams, writers *upstream.Writers, number int, line []byte) error {
	hasHeader := c.Header != ""
	switch word := bytes.TrimSpace(line); {
	case len(word) == 0 && !hasHeader: // With a header, an empty message can be a record.
		return nil
	case bytes.EqualFold(word, []byte("null")): // Console consumers print a tombstone so.
		tombstone := api.WrittenRecord{Record: jsontext.Value("null")}
		return c.print(std, decodedLine{Line: number, Decoded: api.Decoded{WrittenRecord: tombstone}})
	}
	data, err := message.Bytes(line, c.Encoding, hasHeader)
	if err != nil {
		return err
	}
	// A raw message may go on in the next line, and its first part could pass for a record.
	if len(line) > 0 && bytes.Equal(data, line) && c.Encoding == "" && !json.Valid(line) {
		return errcode.Unprocessable.Errorf("This is no message in hex, base64 or another known notation. " +
			"Raw messages cannot be read by the line, since they may hold line breaks.")
	}
	decoded, err := c.decode(ctx, writers, data)
	if err != nil {
		return err
	}
	return c.print(std, decodedLine{Line: number, Decoded: decoded})
}

// decode finds the schema that a message names, and reads the record with it.
func (c *decodeCommand) decode(ctx context.Context, writers *upstream.Writers, data []byte) (api.Decoded, error) {
	framed, err := message.Open(data, c.Header)
	if err != nil {
		return api.Decoded{}, err
	}
	return decodeFramed(ctx, writers, framed)
}

func decodeFramed(ctx context.Context, writers *upstream.Writers, framed message.Message) (api.Decoded, error) {
	writer, err := writers.ByFrame(ctx, framed.Frame)
	if err != nil {
		return api.Decoded{}, err
	}
	return api.Decode(framed, writer.Found, writer.Schema)
}

// decodedLine is a record with the number of its line, if it comes from a stream.
type decodedLine struct {
	Line int `json:"line,omitzero"`
	api.Decoded
}

func (c *decodeCommand) print(std streams, decoded decodedLine) error {
	c.printNotes(std.err, decoded.Notes)
	if c.Format == "json" {
		return render.JSONLine(std.out, decoded)
	}
	return render.JSONLine(std.out, decoded.Record)
}

// printNotes prints each note once, however many records have it.
func (c *decodeCommand) printNotes(diagnostics io.Writer, notes []string) {
	for _, note := range notes {
		if !slices.Contains(c.noted, note) {
			c.noted = append(c.noted, note)
			fmt.Fprintln(diagnostics, "note:", terminal.Line(note))
		}
	}
}
