// Package completion completes a command line in bash, zsh and fish.
//
// A shell's script only passes the words typed so far to `registry complete`, which
// prints the [Candidates], so a saved script never goes out of date. When there are
// no candidates, the script offers files.
//
// The completion libraries for kong (kongplete and kong-completion) do not fit. They
// split the line at every space and print candidates unquoted for `complete -C`, while
// a subject may hold spaces, colons and a shell's special characters. Nor do they
// answer `registry complete`, which the scripts that users have saved call.
package completion

import (
	"embed"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

//go:embed scripts/*
var scripts embed.FS

// Script returns the script for "bash", "zsh" or "fish".
func Script(shell string) ([]byte, error) {
	return scripts.ReadFile("scripts/registry." + shell)
}

// SubjectLister lists the subjects that may complete a word. connection holds the
// flags typed so far that say where the registry is, each as --name=value.
type SubjectLister func(connection []string, word string) []string

// Candidates lists what the last of the words may become. root is the top of the
// command tree, and the words do not include the program's name.
func Candidates(root *kong.Node, words []string, listSubjects SubjectLister) []string {
	if len(words) == 0 {
		return nil
	}
	line := commandLine{command: root, listSubjects: listSubjects}
	for _, typed := range words[:len(words)-1] {
		line.read(typed)
	}
	word := words[len(words)-1]
	var matching []string
	for _, candidate := range line.candidates(word) {
		printable := candidate == terminal.Line(candidate)
		if printable && strings.HasPrefix(candidate, word) {
			matching = append(matching, candidate)
		}
	}
	return matching
}

// commandLine is the state of a line that has been read up to the word at the cursor.
// kong's parser cannot give it, because it refuses an unfinished line.
type commandLine struct {
	command *kong.Node
	// arguments counts the positional arguments so far.
	arguments int
	// pending is the flag whose value comes next.
	pending *kong.Flag
	// connection holds the flags that say where the registry is.
	connection   []string
	listSubjects SubjectLister
}

func (l *commandLine) flags() []*kong.Flag { return slices.Concat(l.command.AllFlags(true)...) }

// read takes one finished word: a flag's value, a flag, a command or an argument.
func (l *commandLine) read(word string) {
	if l.pending != nil {
		l.readValue(word)
		return
	}
	name, value, hasValue := strings.Cut(word, "=")
	for _, flag := range l.flags() {
		named := name == "--"+flag.Name || name == "-"+string(flag.Short)
		if named && !flag.IsBool() {
			l.pending = flag
			if hasValue {
				l.readValue(value)
			}
			return
		}
	}
	for _, command := range l.command.Children {
		if command.Name == word {
			l.command = command
			return
		}
	}
	if !strings.HasPrefix(word, "-") {
		l.arguments++
	}
}

// readValue takes the value of the pending flag.
func (l *commandLine) readValue(value string) {
	flag := l.pending
	l.pending = nil
	if flag.Group != nil && flag.Group.Key == "Connection" {
		l.connection = append(l.connection, "--"+flag.Name+"="+value)
	}
}

// candidates lists what may stand at the cursor. The caller filters them by prefix.
func (l *commandLine) candidates(word string) []string {
	var names []string
	switch {
	case l.pending != nil:
		return l.values(l.pending.Value, word)
	case strings.HasPrefix(word, "-"):
		for _, flag := range l.flags() {
			names = append(names, "--"+flag.Name)
		}
	case l.arguments < len(l.command.Positional):
		return l.values(l.command.Positional[l.arguments], word)
	default:
		for _, command := range l.command.Children {
			if !command.Hidden {
				names = append(names, command.Name)
			}
		}
	}
	return names
}

// values lists the known values of a flag or an argument.
func (l *commandLine) values(value *kong.Value, word string) []string {
	switch {
	case value.Enum != "":
		return value.EnumSlice()
	case value.Name == "subject" || value.Name == "scope":
		return l.listSubjects(l.connection, word)
	default:
		return nil
	}
}
