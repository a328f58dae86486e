package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

type encodeCommand struct {
	Subject    string     `arg:"" help:"The subject whose schema is used."`
	Record     string     `arg:"" optional:"" help:"A file with the record in JSON, or the JSON itself. Standard input by default."`
	Version    int32      `placeholder:"NUMBER" help:"The subject's version; the latest by default."`
	RecordType string     `placeholder:"NAME" help:"The Protobuf message or Thrift struct, if not the usual one, or the branch of a top-level Avro union."`
	Decoded    bool       `help:"The input is what decode --format json prints, with the record's version, type and branches."`
	Lines      bool       `help:"Read many records, one a line. A bad line is reported, and the rest go on."`
	Framing    string     `enum:"payload,header" default:"payload" placeholder:"FRAMING" help:"Name the schema in the payload or in a header."`
	Encoding   string     `enum:"hex,base64,raw" default:"hex" placeholder:"ENCODING" help:"Print the message in hex, in base64 or raw."`
	Output     textOrJSON `embed:""`
	Remote     remote     `embed:"" group:"Connection"`

	// lastHeader is the header that was printed last, so that a stream does not repeat it.
	lastHeader string
}

func (*encodeCommand) examples() string {
	return `registry encode orders-value '{"id": 7, "note": "hi"}'
registry encode orders-value order.json --encoding raw > message.bin
registry encode orders-value refund.json --record-type shop.Refund --framing header --format json
registry decode --lines --format json messages.txt | registry encode orders-value --lines --decoded`
}

// Help is the text that kong prints under the command's summary.
func (*encodeCommand) Help() string {
	return "Exits with 0 if every record fits the schema, 1 if one does not, and 2 if that could not be told."
}

func (c *encodeCommand) Run(ctx context.Context, std streams) error {
	if c.Encoding == "raw" && (c.Lines || c.Output.json()) {
		return errors.New("--encoding raw prints one message and nothing else, so it cannot go with --lines or --format json")
	}
	isJSON := jsontext.Value(c.Record).IsValid() || strings.ContainsAny(c.Record, `{["`)
	in, err := openInput(std.in, c.Record, isJSON, "JSON")
	if err != nil {
		return err
	}
	defer in.Close()
	connection, err := c.Remote.connect()
	if err != nil {
		return err
	}
	writers := upstream.New(connection).Writers(c.Subject)
	if c.Lines {
		return eachLine(ctx, std, in, func(_ int, line []byte) error {
			if len(bytes.TrimSpace(line)) == 0 {
				return nil
			}
			return c.encode(ctx, std, writers, line)
		})
	}
	input, err := readWhole(in)
	if err != nil {
		return err
	}
	text, _, err := textfile.Decode(input)
	if err != nil {
		return err
	}
	return reportBadInput(std, c.encode(ctx, std, writers, []byte(text)))
}

// encode prints the message for one record.
func (c *encodeCommand) encode(ctx context.Context, std streams, writers *upstream.Writers, input []byte) error {
	request, err := c.request(input)
	if err != nil {
		return err
	}
	writer, err := writers.ByVersion(ctx, request.Version)
	if err != nil {
		return err
	}
	encoded, err := api.Encode(request, writer.Found, writer.Schema)
	if err != nil {
		return err
	}
	return c.print(std, encoded)
}

// request combines one input with the flags, which win over what a decoded input says.
func (c *encodeCommand) request(input []byte) (api.EncodeRequest, error) {
	var request api.EncodeRequest
	if !c.Decoded {
		request.Record = input
	} else if err := api.Unmarshal(input, &request); err != nil || request.Record == nil {
		return request, errcode.Unprocessable.Errorf(`With --decoded, the input must be a JSON object with a "record".`)
	}
	if registry.ParseSubject(request.Subject) != registry.ParseSubject(c.Subject) {
		request.Version = 0 // It counts the versions of another subject.
	}
	request.Version = cmp.Or(c.Version, request.Version, registry.Latest)
	request.RecordType = cmp.Or(c.RecordType, request.RecordType)
	request.Framing = c.Framing
	request.Encoding = c.Encoding
	if c.Encoding == "raw" {
		request.Encoding = "hex" // The header is always printed as text.
	}
	return request, nil
}

// print writes the message to the standard output. Unless that is JSON, a header goes to the
// standard error.
func (c *encodeCommand) print(std streams, encoded api.Encoded) error {
	if c.Output.json() {
		return render.JSONLine(std.out, encoded)
	}
	if encoded.Header != c.lastHeader {
		fmt.Fprintln(std.err, "header:", encoded.Header)
		c.lastHeader = encoded.Header
	}
	if c.Encoding != "raw" {
		_, err := fmt.Fprintln(std.out, encoded.Message)
		return err
	}
	raw, err := message.Bytes([]byte(encoded.Message), "hex", false)
	if err != nil {
		return err
	}
	_, err = std.out.Write(raw)
	return err
}
