package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// The scripts only pass the words typed so far to the complete command, so they
// never go out of date. When it prints nothing, they offer files.
//
//go:embed completion/*
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) examples() string {
	return `source <(registry completion bash)
source <(registry completion zsh)
registry completion fish | source`
}

func (c *completionCommand) Run(std streams) error {
	script, err := completionScripts.ReadFile("completion/registry." + c.Shell)
	if err == nil {
		_, err = std.out.Write(script)
	}
	return err
}

// completeCommand prints what the last of some words may become, one a line.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

func (c *completeCommand) Run(ctx context.Context, std streams, parsed *kong.Context) error {
	if len(c.Words) == 0 {
		return nil
	}
	word, line := c.Words[len(c.Words)-1], typedLine{node: parsed.Model.Node}
	for _, typed := range c.Words[:len(c.Words)-1] {
		line.read(typed)
	}
	for _, candidate := range line.candidates(ctx, word) {
		if strings.HasPrefix(candidate, word) && candidate == terminal.Line(candidate) {
			fmt.Fprintln(std.out, candidate)
		}
	}
	return nil
}

// typedLine is a command line that has been read up to the word at the cursor.
type typedLine struct {
	node      *kong.Node
	arguments int
	// pending is the flag whose value comes next.
	pending *kong.Flag
	// connection holds the flags that say where the registry is.
	connection []string
}

func (l *typedLine) flags() []*kong.Flag { return slices.Concat(l.node.AllFlags(true)...) }

func (l *typedLine) read(word string) {
	if flag := l.pending; flag != nil {
		if l.pending = nil; flag.Group != nil && flag.Group.Key == "Connection" {
			l.connection = append(l.connection, "--"+flag.Name+"="+word)
		}
		return
	}
	name, value, joined := strings.Cut(word, "=")
	for _, flag := range l.flags() {
		if !flag.IsBool() && (name == "--"+flag.Name || name == "-"+string(flag.Short)) {
			if l.pending = flag; joined {
				l.read(value)
			}
			return
		}
	}
	if i := slices.IndexFunc(l.node.Children, func(command *kong.Node) bool { return command.Name == word }); i >= 0 {
		l.node = l.node.Children[i]
	} else if !strings.HasPrefix(word, "-") {
		l.arguments++
	}
}

func (l *typedLine) candidates(ctx context.Context, word string) (words []string) {
	switch {
	case l.pending != nil:
		return l.values(ctx, l.pending.Value, word)
	case strings.HasPrefix(word, "-"):
		for _, flag := range l.flags() {
			words = append(words, "--"+flag.Name)
		}
	case l.arguments < len(l.node.Positional):
		return l.values(ctx, l.node.Positional[l.arguments], word)
	default:
		for _, command := range l.node.Children {
			if !command.Hidden {
				words = append(words, command.Name)
			}
		}
	}
	return words
}

func (l *typedLine) values(ctx context.Context, value *kong.Value, word string) []string {
	if value.Enum != "" {
		return value.EnumSlice()
	}
	if value.Name != "subject" {
		return nil
	}
	var all commands
	parser := kong.Must(&all, kong.PostBuild(addVariables), kong.Bind(streams{err: io.Discard}))
	if _, err := parser.Parse(append([]string{"subjects"}, l.connection...)); err != nil {
		return nil
	}
	subjects := all.Subjects
	if !strings.HasPrefix(word, ":") {
		subjects.Prefix = word
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	names, _ := subjects.list(ctx) // A prompt is no place for an error.
	return names
}
