package main

import (
	"io"
	"log/slog"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// logFlags are serve's flags for its log.
type logFlags struct {
	LogFormat string     `default:"text" enum:"text,json" help:"The log's format: text or json."`
	LogLevel  slog.Level `default:"info" help:"The least level to log: debug, info, warn or error."`
}

func (f logFlags) logger(stream io.Writer) *slog.Logger {
	stream = escapedLog{stream: stream}
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(stream, options))
	}
	return slog.New(slog.NewTextHandler(stream, options))
}

// escapedLog escapes what slog leaves in users' text: commands for a CI runner and, in
// JSON, some control characters. slog writes one whole record at a time.
type escapedLog struct{ stream io.Writer }

// Write writes one record.
func (l escapedLog) Write(record []byte) (int, error) {
	_, err := io.WriteString(l.stream, terminal.JSON(string(record)))
	return len(record), err
}
