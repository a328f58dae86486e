package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

// maxPasswordBytes bounds how much of the standard input is read.
const maxPasswordBytes = 1024

type credentialsCommand struct {
	Name          string `arg:"" help:"The user's name."`
	PasswordStdin bool   `help:"Hash the password on standard input in place of drawing an API key."`
}

func (*credentialsCommand) examples() string {
	return `registry credentials ci
registry credentials alice --password-stdin < password.txt`
}

// Run prints the user's entry for the access file. A generated key goes to standard
// error, so that it never lands in that file.
func (c *credentialsCommand) Run(_ context.Context, std streams) error {
	if c.Name == "" || strings.Contains(c.Name, ":") {
		return errors.New("HTTP Basic needs a user name without a colon")
	}
	name := terminal.Line(strconv.Quote(c.Name))
	key, hash := auth.NewKey()
	if c.PasswordStdin {
		var err error
		hash, err = hashPasswordFrom(std.in)
		if err != nil {
			return err
		}
	} else {
		fmt.Fprintf(std.err, "The API key of %s, which is shown only now: %s\n", name, key)
	}
	_, err := fmt.Fprintf(std.out, "  - name: %s\n    secrets: [%q]\n", name, hash)
	return err
}

func hashPasswordFrom(in io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxPasswordBytes))
	if err != nil {
		return "", err
	}
	password, _, err := textfile.Decode(data)
	if err != nil {
		return "", err
	}
	return auth.HashPassword(strings.TrimRight(password, "\r\n"))
}
