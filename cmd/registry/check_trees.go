package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/changes"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

// errNeedsInclude is the last line of a list of missing imports.
var errNeedsInclude = errors.New("-I names a folder of imports that is elsewhere, or that git ignores")

// checksTrees reports whether the command line asks to compare folders rather than files.
func (c *checkCommand) checksTrees() bool {
	return c.Against != "" || slices.ContainsFunc(c.Files, files.IsDir)
}

// checkTreeFlags refuses a command line that does not name exactly two trees, and flags that would be ignored.
func (c *checkCommand) checkTreeFlags() error {
	revision, isGit := strings.CutPrefix(c.Against, "git:")
	switch {
	case c.Subject != "":
		return errors.New("--subject takes one file; `registry plan` checks a folder against a registry")
	case c.Type != "":
		return errors.New(`--type is for single files; in a folder, list a file with its "type" in registry.yaml`)
	case c.Against != "" && (!isGit || revision == ""):
		return errors.New("--against takes a git revision, as in --against git:main; compare folders with `registry check OLD NEW`")
	case c.Against != "" && len(c.Files) > 1:
		return errors.New("--against takes one folder, which is the current one unless you name it")
	case c.Against == "" && len(c.Files) != 2:
		return errors.New("a folder is checked against one other: name the old folder first, or add --against git:main")
	}
	return nil
}

// runTrees checks every schema that differs between two folders, or between a folder and a git revision.
func (c *checkCommand) runTrees(ctx context.Context, std streams, printer render.ReportPrinter) error {
	if err := c.checkTreeFlags(); err != nil {
		return err
	}
	result, err := c.judgeTrees(ctx)
	if err == nil && c.Fix {
		result, err = c.fixTree(ctx, printer, result)
	}
	if err != nil {
		return printer.Annotate(err)
	}
	if err := printer.PrintChanges(result); err != nil {
		return err
	}
	if faults, ok := errors.AsType[files.Errors](result.Faults); ok && faults.Missing() {
		return printer.Annotate(errors.Join(faults, errNeedsInclude))
	}
	if result.Faults != nil {
		return printer.Annotate(result.Faults)
	}
	return c.outcome(std, result.Compatible, result.Warned())
}

func (c *checkCommand) judgeTrees(ctx context.Context) (*changes.Result, error) {
	defaults, err := c.localSettings()
	if err != nil {
		return nil, err
	}
	sides := changes.Sides{Include: c.Include}
	defer sides.Close()
	switch revision := strings.TrimPrefix(c.Against, "git:"); {
	case revision == "":
		err = sides.OpenFolders(c.Files[0], c.Files[1])
	case len(c.Files) == 0:
		err = sides.OpenRevision(ctx, ".", revision)
	default:
		err = sides.OpenRevision(ctx, c.Files[0], revision)
	}
	if err != nil {
		return nil, err
	}
	least := changes.Brief
	if c.Format == "json" {
		least = changes.Full // It prints every report, with nothing folded.
	}
	return changes.Check(ctx, sides.Old, sides.New, defaults, least)
}

// fixTree writes the fixes that it may, and returns the result of checking again. The fix of an
// import can make another needless, so it works in rounds, imports first, and writes no file twice.
func (c *checkCommand) fixTree(ctx context.Context, printer render.ReportPrinter, result *changes.Result) (*changes.Result, error) {
	var rewritten []string
	for {
		before := len(rewritten)
		for i := range result.Changes {
			change := &result.Changes[i]
			untouched := change.Kind == changes.Dependant || change.Kind == changes.ContractChanged
			if change.Shown.Fix == nil || untouched || slices.Contains(rewritten, change.Schema.Path) {
				continue
			}
			if slices.ContainsFunc(change.Follows, func(path string) bool { return slices.Contains(rewritten[before:], path) }) {
				continue
			}
			written, err := c.fixChange(printer, change)
			if err != nil {
				return nil, err
			}
			if written {
				rewritten = append(rewritten, change.Schema.Path)
			}
		}
		if len(rewritten) == before {
			break
		}
		var err error
		result, err = c.judgeTrees(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s was fixed, but not checked again: %w", files.ListPaths(rewritten), err)
		}
	}
	for _, path := range rewritten {
		result.Notes = append(result.Notes, fmt.Sprintf("Rewrote %s with the fix.", filepath.ToSlash(path)))
	}
	return result, nil
}

// fixChange writes a change's fix, or adds a note that says why it may not.
func (c *checkCommand) fixChange(printer render.ReportPrinter, change *changes.Change) (written bool, err error) {
	file := change.Schema
	if reason := cmp.Or(file.Rewritable(), checkSafety(*change.Shown.Fix, file, c.UnsafeFixes)); reason != nil {
		change.Report.Notes = append(change.Report.Notes, reason.Error()+".")
		change.Shown.Notes = change.Report.Notes
		return false, nil
	}
	original := file.Written
	if err := file.Rewrite(change.Shown.Fix.Schema); err != nil {
		return false, err
	}
	printer.PrintRewritten(*change, original)
	return true, nil
}
