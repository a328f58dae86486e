package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// addVariables has settings read from the environment too: the flags of serve,
// wherever they appear, and those that lead to a registry. The others say what
// one run is to do, and a variable that was left set must not rewrite a file or
// lock a registry.
func addVariables(parser *kong.Kong) error {
	var all []*kong.Flag
	ofServe := map[string]bool{}
	for _, command := range parser.Model.Leaves(false) {
		for _, flag := range command.Flags {
			all, ofServe[flag.Name] = append(all, flag), ofServe[flag.Name] || command.Name == "serve"
		}
	}
	for _, flag := range all {
		if ofServe[flag.Name] || connects(flag) {
			flag.Envs = []string{"REGISTRY_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}
			flag.Tag.Envs = flag.Envs
		}
	}
	return nil
}

// connects reports whether a flag says where a registry is or how to log in.
func connects(flag *kong.Flag) bool {
	return flag.Group != nil && slices.Contains([]string{"Connection", "Source", "Target"}, flag.Group.Key)
}
