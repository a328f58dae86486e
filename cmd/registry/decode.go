package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxMessageBytes is more than any broker is set to take, even in hex.
const maxMessageBytes = 256 << 20

type decodeCommand struct {
	Message  string `arg:"" optional:"" help:"A file with the message, or the message in hex or base64. Standard input by default."`
	Encoding string `placeholder:"ENCODING" help:"raw, hex or base64. By default the message tells."`
	Header   string `placeholder:"VALUE" help:"The header __value_schema_id or __key_schema_id, in hex or base64, or its GUID."`
	Subject  string `placeholder:"SUBJECT" help:"The topic's subject, if its ids count in another context."`
	Format   string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"Print text for the record alone, or json for its schema's id and subject too."`
	Remote   remote `embed:"" group:"Connection"`
}

func (*decodeCommand) examples() string {
	return `registry decode 00000000010e
kcat -C -b localhost:9092 -t orders -c 1 -f %s | registry decode --url http://127.0.0.1:8081
registry decode --header 7d3f1c52-9b0e-4a67-8c21-5e4d0b6a9f13 value.bin`
}

// Help is the text that kong prints under the command's summary.
func (*decodeCommand) Help() string {
	return "Exits with 0 if the message is a record, 1 if it is none, and 2 if that could not be told."
}

func (c *decodeCommand) Run(ctx context.Context, std streams) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	input, err := c.input(std.in)
	if err != nil {
		return err
	}
	data, err := message.Bytes(input, c.Encoding, c.Header != "")
	if err != nil {
		return err
	}
	decoded, err := c.decode(ctx, data)
	// Console consumers end each raw message with a line break, so try again without it.
	trimmed, hasLineBreak := bytes.CutSuffix(data, []byte("\n"))
	isRaw := bytes.Equal(input, data)
	if errors.Is(err, errcode.Unprocessable) && isRaw && hasLineBreak {
		if decoded, err := c.decode(ctx, trimmed); err == nil {
			return c.print(std.out, decoded)
		}
	}
	switch {
	case errors.Is(err, errcode.Unprocessable), errors.Is(err, errcode.SchemaNotFound):
		fmt.Fprintln(std.err, "registry:", terminal.Line(err.Error()))
		return errRefused
	case err != nil:
		return err
	}
	return c.print(std.out, decoded)
}

// checkFlags tries --encoding and --header on an empty message. A wrong flag says nothing
// about the real message, so it must exit with 2 and not with 1.
func (c *decodeCommand) checkFlags() error {
	if _, err := message.Bytes(nil, c.Encoding, false); err != nil {
		return err
	}
	if c.Header == "" {
		return nil
	}
	_, err := message.Open(nil, c.Header)
	return err
}

// input reads the message from the standard input, a file or the argument itself.
func (c *decodeCommand) input(stdin io.Reader) ([]byte, error) {
	if c.Message == "" || c.Message == "-" {
		return readMessage(stdin)
	}
	if file, err := os.Open(c.Message); err == nil {
		defer file.Close()
		return readMessage(file)
	}
	data, _ := message.Bytes([]byte(c.Message), c.Encoding, c.Header != "")
	isEncoded := data != nil && string(data) != c.Message
	if !isEncoded {
		return nil, fmt.Errorf("%.200q is neither a readable file nor a message in hex or base64", c.Message)
	}
	return []byte(c.Message), nil
}

func readMessage(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxMessageBytes+1))
	if len(data) > maxMessageBytes {
		return nil, fmt.Errorf("the input has over %d MiB; give one message", maxMessageBytes>>20)
	}
	return data, err
}

// decode fetches the schema that a message names, and reads the record with it.
func (c *decodeCommand) decode(ctx context.Context, data []byte) (api.Decoded, error) {
	framed, err := message.Open(data, c.Header)
	if err != nil {
		return api.Decoded{}, err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return api.Decoded{}, err
	}
	found, schema, err := upstream.New(registry).Writer(ctx, framed, c.Subject)
	if err != nil {
		return api.Decoded{}, err
	}
	return api.Decode(framed, found, schema)
}

func (c *decodeCommand) print(out io.Writer, decoded api.Decoded) error {
	if c.Format == "json" {
		return render.JSONLine(out, decoded)
	}
	return render.JSONLine(out, decoded.Record)
}
