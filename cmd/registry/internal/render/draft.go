package render

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// LeftOut says what a new manifest does not list, by reason. A file that was meant as a schema
// always gets a line with its fault, and with verbose so does every other.
func LeftOut(out io.Writer, omissions []files.Omission, verbose bool) {
	byReason := map[files.Reason][]files.Omission{}
	for _, omission := range omissions {
		byReason[omission.Reason] = append(byReason[omission.Reason], omission)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		group := byReason[reason]
		if !verbose && group[0].Err == nil {
			fmt.Fprintf(out, "Left out, because %s: %s\n", reason, terminal.Line(files.ListPaths(pathsOf(group))))
			continue
		}
		fmt.Fprintf(out, "Left out, because %s:\n", reason)
		for _, omission := range group {
			line := omission.Path
			if omission.Err != nil {
				line += " (" + phrase.Clip(omission.Err.Error(), maxDetail) + ")"
			}
			fmt.Fprintln(out, "  -", terminal.Line(line))
		}
	}
}

// Drafted ends the output of init with the next step.
func Drafted(out io.Writer, path string, subjects int) {
	command := "registry plan"
	if path != manifest.FileName {
		command += " -f " + path
	}
	fmt.Fprintln(out, terminal.Line(fmt.Sprintf("Wrote %s with %s. Next: %s", path, phrase.Count(subjects, "subject"), command)))
}

func pathsOf(omissions []files.Omission) []string {
	paths := make([]string, len(omissions))
	for i, omission := range omissions {
		paths[i] = omission.Path
	}
	return paths
}
