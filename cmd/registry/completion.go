package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/completion"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// completionTimeout is how long a user waits at the prompt for a list of subjects.
const completionTimeout = 2 * time.Second

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) examples() string {
	return `source <(registry completion bash)
source <(registry completion zsh)
registry completion fish | source`
}

func (c *completionCommand) Run(_ context.Context, std streams) error {
	script, err := completion.Script(c.Shell)
	if err != nil {
		return err
	}
	_, err = std.out.Write(script)
	return err
}

// completeCommand is the hidden command that the scripts call. It prints what the last
// of the words may become, one candidate to a line.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

func (c *completeCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	listSubjects := func(connection []string, word string) []string { return completeSubjects(ctx, connection, word) }
	for _, candidate := range completion.Candidates(line.Model.Node, c.Words, listSubjects) {
		// An escaped name would be another subject's, so one that needs escaping is not offered.
		if terminal.Line(candidate) == candidate {
			fmt.Fprintln(std.out, candidate)
		}
	}
	return nil
}

// completeSubjects runs the subjects command with the connection flags typed so far, so
// that the environment applies as usual. An error would garble the prompt, so it is dropped.
func completeSubjects(ctx context.Context, connection []string, word string) []string {
	var all commands
	if _, err := parse(&all, append([]string{"subjects"}, connection...), streams{out: io.Discard, err: io.Discard}); err != nil {
		return nil
	}
	if !strings.HasPrefix(word, ":") { // The start of a context's name is not a valid prefix.
		all.Subjects.Prefix = word
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	names, _ := all.Subjects.list(ctx)
	return names
}
