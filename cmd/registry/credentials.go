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
	PasswordStdin bool   `xor:"kind" help:"Hash the password on standard input in place of drawing an API key."`
	AWS           bool   `name:"aws" xor:"kind" help:"Draw an AWS access key for --glue-listen. The entry then holds the secret itself."`
}

func (*credentialsCommand) examples() string {
	return `registry credentials ci
registry credentials alice --password-stdin < password.txt
registry credentials producer --aws`
}

// Run prints the user's entry for the access file. A generated API key goes to standard
// error, so that it never lands in that file.
func (c *credentialsCommand) Run(_ context.Context, std streams) error {
	if c.Name == "" || strings.Contains(c.Name, ":") {
		return errors.New("HTTP Basic needs a user name without a colon")
	}
	name := terminal.Line(strconv.Quote(c.Name))
	if c.AWS {
		id, secret := auth.NewAWSKey()
		fmt.Fprintln(std.err, "This entry holds a secret, so let only the registry read the access file.")
		_, err := fmt.Fprintf(std.out, "  - name: %s\n    awsKeys: [{id: %q, secret: %q}]\n", name, id, secret)
		return err
	}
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
