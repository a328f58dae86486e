package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
)

// This file stands in for kong's Parse and Run, which look methods up by name. The linker
// must then keep every exported method of every library, which adds 6 MiB. So we take
// kong's steps one by one, and find a command's methods through interfaces.
// After v1.15 kong's Validate looks a method up too. TestBinaryHasNoUnusedMethods notices either.

type (
	// runner is a command.
	runner interface {
		Run(ctx context.Context, std streams) error
	}
	// lineRunner is a command that needs to know which flags were typed.
	lineRunner interface {
		Run(ctx context.Context, std streams, line *kong.Context) error
	}
	// resolver is a command with further sources for the flags that are still unset.
	resolver interface {
		BeforeResolve(line *kong.Context) error
	}
	// streamUser is a group of flags that prints by itself.
	streamUser interface {
		AfterApply(std streams) error
	}
	// validator is a group of flags that checks its values.
	validator interface {
		Validate() error
	}
)

// errHelped ends a command line that asked for help, which has been printed.
var errHelped = errors.New("printed the help")

// parse reads a command line of at least one word and the environment into target.
func parse(target *commands, args []string, std streams) (*kong.Context, error) {
	parser := newParser(target, kong.Writers(std.out, std.err), withoutOtherCommands(args[0]))
	line, err := kong.Trace(parser, args)
	if err != nil {
		return nil, err
	}
	if line.Error != nil {
		return nil, line.Error
	}
	if given(line, "help") {
		if err := line.PrintUsage(false); err != nil {
			return nil, err
		}
		return nil, errHelped
	}
	if err := setFlags(line); err != nil {
		return nil, err
	}
	if err := line.Validate(); err != nil {
		return nil, err
	}
	return line, prepareGroups(line.Selected(), std)
}

// withoutOtherCommands spares kong the commands that the first word does not name, which would be half
// of the time that the program takes to start. serve stays, because [addVariables] reads its flags.
func withoutOtherCommands(first string) kong.Option {
	var others []string
	named := false
	for field := range reflect.TypeFor[commands]().Fields() {
		if strings.ToLower(field.Name) == first {
			named = true
		} else if field.Name != "Serve" {
			others = append(others, field.Name)
		}
	}
	if !named || first == "complete" { // The general help, suggestions and completion need them all.
		return kong.IgnoreFields()
	}
	return kong.IgnoreFields(`^commands\.(` + strings.Join(others, "|") + `)$`)
}

// setFlags gives each flag its value, from whichever source wins.
func setFlags(line *kong.Context) error {
	ignoreOthersVariables(line)
	if err := line.Reset(); err != nil {
		return err
	}
	if command, ok := selected(line).(resolver); ok {
		if err := command.BeforeResolve(line); err != nil {
			return err
		}
	}
	if err := line.Resolve(); err != nil {
		return err
	}
	_, err := line.Apply()
	return err
}

// prepareGroups validates the groups of flags that a command embeds, and hands them the streams.
func prepareGroups(command *kong.Node, std streams) error {
	for _, group := range embeddedIn(command.Target) {
		if group, ok := group.(validator); ok {
			if err := group.Validate(); err != nil {
				return fmt.Errorf("%s: %w", command.Path(), err)
			}
		}
		if group, ok := group.(streamUser); ok {
			if err := group.AfterApply(std); err != nil {
				return err
			}
		}
	}
	return nil
}

// embeddedIn returns pointers to a struct's exported fields that are tagged embed, at any depth.
func embeddedIn(parent reflect.Value) (groups []any) {
	for field, value := range parent.Fields() {
		if _, embedded := field.Tag.Lookup("embed"); embedded && field.IsExported() {
			groups = append(groups, value.Addr().Interface())
			groups = append(groups, embeddedIn(value)...)
		}
	}
	return groups
}

// runSelected runs the command that a line names.
func runSelected(ctx context.Context, line *kong.Context, std streams) error {
	switch command := selected(line).(type) {
	case runner:
		return command.Run(ctx, std)
	case lineRunner:
		return command.Run(ctx, std, line)
	default:
		return fmt.Errorf("%T is neither a runner nor a lineRunner", command)
	}
}

// selected returns a pointer to the command that a line names, or to all commands if it names none.
func selected(line *kong.Context) any {
	return cmp.Or(line.Selected(), line.Model.Node).Target.Addr().Interface()
}
