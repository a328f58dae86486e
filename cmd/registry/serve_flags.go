package main

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/server"
)

// conductFlags are serve's flags for the rules that no request can change.
type conductFlags struct {
	Default             defaultLevelFlag `embed:""`
	ImmutableModes      bool             `help:"Refuse to set or delete a mode."`
	RejectEmptySubjects bool             `help:"Refuse schemas under a context's empty name, such as :.eu:."`
	EnableThrift        bool             `help:"Take schemas of the type THRIFT, which is not one of Confluent's."`
}

// defaultLevelFlag is shared by serve and check, so that one variable makes them agree.
type defaultLevelFlag struct {
	DefaultLevel levelName `placeholder:"LEVEL" help:"The compatibility level where no other is set (default: BACKWARD)."`
}

func (f defaultLevelFlag) level() compat.Level { return compat.Level(f.DefaultLevel) }

// levelName is a compatibility level as a flag's value. The empty name is no level.
type levelName compat.Level

// UnmarshalText reads a level in any letter case, and with hyphens for underscores.
func (name *levelName) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*name = ""
		return nil
	}
	level, err := compat.ParseLevel(strings.ReplaceAll(string(text), "-", "_"))
	*name = levelName(level)
	return err
}

// browserFlags are serve's flags for the headers that browsers act on.
type browserFlags struct {
	CORSOrigins    []string `name:"cors-origins" placeholder:"ORIGIN" help:"Origins whose pages may call the registry, or * for any."`
	CORSMethods    []string `name:"cors-methods" placeholder:"METHOD" help:"The methods that they may use (default: GET,HEAD,POST)."`
	CORSHeaders    []string `name:"cors-headers" placeholder:"NAME" help:"The headers that they may send (default: those for JSON and a login)."`
	ResponseHeader []string `sep:"none" placeholder:"'NAME: VALUE'" help:"A header for every answer. Repeat the flag for more."`
}

func (f browserFlags) cors() server.CORS {
	return server.CORS{Origins: f.CORSOrigins, Methods: f.CORSMethods, Headers: f.CORSHeaders}
}

func (f browserFlags) responseHeaders() (http.Header, error) {
	headers := http.Header{}
	for _, line := range f.ResponseHeader {
		if line == "" { // The variable is set to nothing.
			continue
		}
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, fmt.Errorf("the response header %.80q has no value; write it like 'Cache-Control: no-store'", line)
		}
		headers.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return headers, nil
}
