package main

import (
	"fmt"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// textOrJSON is the flag of the commands that print for people or for programs.
type textOrJSON struct {
	Format string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"Print text or json."`
}

func (f textOrJSON) json() bool { return f.Format == "json" }

// asRefusal prints the registry's refusal of a write and turns it into errRefused.
// Any other error means that there is no answer, and is returned unchanged.
func asRefusal(std streams, err error) error {
	status := errcode.Of(err).Status()
	if status != http.StatusConflict && status != http.StatusUnprocessableEntity {
		return err
	}
	fmt.Fprintln(std.err, "refused:", terminal.Lines(err.Error()))
	return errRefused
}
