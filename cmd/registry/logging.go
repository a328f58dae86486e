package main

import (
	"io"
	"log/slog"
)

// logFlags are serve's flags for its log.
type logFlags struct {
	LogFormat string     `default:"text" enum:"text,json" help:"The log's format: text or json."`
	LogLevel  slog.Level `default:"info" help:"The least level to log: debug, info, warn or error."`
}

func (f logFlags) logger(stream io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(stream, options))
	}
	return slog.New(slog.NewTextHandler(stream, options))
}
