package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// helpVariables are the lists that help texts refer to as ${name}. They come from the
// packages that define the formats, so that a new format appears in the help by itself.
func helpVariables() kong.Vars {
	return kong.Vars{
		"schema_types":  phrase.List(formats.Names(), "or"),
		"table_formats": phrase.List(table.Choices(), "or"),
	}
}

// description is the first sentence of the help.
func description() string {
	return "A Confluent-compatible schema registry for " + phrase.List(formats.Titles(), "and") + "."
}

// withExamples is a command whose help ends in lines to paste. A test holds every command to that.
type withExamples interface{ examples() string }

// printHelp is kong's help, ending in the command's examples.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	if command, ok := selected(ctx).(withExamples); ok {
		fmt.Fprintf(ctx.Stdout, "\nExamples:\n  %s\n", strings.ReplaceAll(command.examples(), "\n", "\n  "))
	}
	return nil
}

// withUsualSpellings rewrites "help COMMAND" and "--version" as the parser knows them. The
// latter cannot be a flag of every command, since table has a --version of its own.
func withUsualSpellings(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return append([]string{"version"}, args[1:]...)
	default:
		return args
	}
}
