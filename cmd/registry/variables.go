package main

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// addVariables lets environment variables set the flags of serve, in whichever command
// they appear, and the flags that lead to a registry. The other flags say what one run
// is to do, and a variable that was left set must not rewrite a file or lock a registry.
func addVariables(parser *kong.Kong) error {
	var all []*kong.Flag
	ofServe := map[string]*kong.Flag{}
	for _, command := range parser.Model.Leaves(false) {
		all = append(all, command.Flags...)
		if command.Name == "serve" {
			for _, flag := range command.Flags {
				ofServe[flag.Name] = flag
			}
		}
	}
	for _, flag := range all {
		if isSetting(flag, ofServe[flag.Name]) || connects(flag) {
			flag.Envs = []string{"REGISTRY_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}
			flag.Tag.Envs = flag.Envs
		}
	}
	return nil
}

// ignoreOthersVariables keeps kong from reading the variables of the commands that were not
// chosen, so that a value that only serve would refuse does not stop every other command.
func ignoreOthersVariables(line *kong.Context) {
	for _, command := range line.Model.Leaves(false) {
		if command == line.Selected() {
			continue
		}
		for _, flag := range command.Flags {
			flag.Tag.Envs = nil
		}
	}
}

// isSetting reports whether a flag is serve's flag of that name, or means the same. A
// namesake of another type does not: promote's --apply is a switch, and serve's is a file.
func isSetting(flag, ofServe *kong.Flag) bool {
	return ofServe != nil && flag.Target.Type() == ofServe.Target.Type()
}

// imageDefaults are the defaults that a container image replaces. They have variables of
// their own, since REGISTRY_LISTEN in an image would win over a user's other settings.
func imageDefaults() kong.Vars {
	return kong.Vars{
		"default_listen": cmp.Or(os.Getenv("REGISTRY_IMAGE_LISTEN"), "127.0.0.1:8081"),
		"default_data":   cmp.Or(os.Getenv("REGISTRY_IMAGE_DATA"), "./data"),
	}
}

// connects reports whether a flag says where a registry, a broker or a warehouse is, or how to log in.
func connects(flag *kong.Flag) bool {
	return flag.Group != nil && slices.Contains([]string{"Connection", "Source", "Target", "Kafka", "Catalog"}, flag.Group.Key)
}

// given reports whether a flag is on the command line, and not just in the environment.
func given(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag && !p.Resolved })
}
