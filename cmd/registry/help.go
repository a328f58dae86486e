package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// exemplified is a command with lines to paste. Every command is one.
type exemplified interface{ examples() string }

// printHelp is kong's help, ending in the command's examples.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	node := ctx.Selected()
	if node == nil {
		node = ctx.Model.Node
	}
	if command, ok := node.Target.Addr().Interface().(exemplified); ok {
		fmt.Fprintf(ctx.Stdout, "\nExamples:\n  %s\n", strings.ReplaceAll(command.examples(), "\n", "\n  "))
	}
	return nil
}
