package main

import (
	"errors"
	"time"

	"github.com/schemaregistry/schema-registry/server"
)

// limitFlags are serve's limits. A flag that is not given is 0, which selects the server's default.
type limitFlags struct {
	MaxRequestBytes  uint32        `placeholder:"N" help:"The largest request body (default: 16 MiB)."`
	MaxSchemaBytes   uint32        `placeholder:"N" help:"The largest schema, with its metadata and rules (default: 4 MiB)."`
	MaxReferences    uint32        `placeholder:"N" help:"The most references of a schema, direct and indirect (default: 1,000)."`
	MaxCheckSteps    uint32        `placeholder:"N" help:"The work budget of one compatibility check (default: 5 million)."`
	MaxWaitingWrites uint32        `placeholder:"N" help:"The most writes that may wait for the disk (default: 1,024)."`
	MaxRate          uint32        `placeholder:"N" help:"The most requests a second of one user, or without logins of one address (default: no limit)."`
	ClientTimeout    time.Duration `default:"30s" help:"How long a client may take over its headers, and over each 64 KiB of a body or an answer."`
}

// Validate is called by [parse] once the flags are read.
func (f limitFlags) Validate() error {
	if f.ClientTimeout <= 0 {
		return errors.New("--client-timeout must be above zero")
	}
	return nil
}

func (f limitFlags) limits() server.Limits {
	return server.Limits{
		RequestBytes:  int(f.MaxRequestBytes),
		SchemaBytes:   int(f.MaxSchemaBytes),
		References:    int(f.MaxReferences),
		CheckSteps:    int(f.MaxCheckSteps),
		WaitingWrites: int(f.MaxWaitingWrites),
		Rate:          int(f.MaxRate),
		ClientTimeout: f.ClientTimeout,
	}
}
