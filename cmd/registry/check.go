package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/cel"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

type checkCommand struct {
	Files []string `arg:"" name:"file" help:"The old versions, oldest first, then the new one. With --subject, only the new one."`

	schemaFiles `embed:""`
	Normalize   bool   `help:"Judge the normalized text, as a client with normalize.schemas does."`
	Format      string `enum:"text,json,github" default:"text" placeholder:"FORMAT" help:"Print text, github annotations or json."`
	Fix         bool   `help:"Rewrite the new file with the fix, if there is one."`
	Strict      bool   `help:"Fail on warnings too."`

	Table []string `placeholder:"FORMAT" help:"Refuse what a table cannot take: iceberg-v2 (or iceberg), iceberg-v3, delta, delta-mapping, delta-widening or delta-mapping-widening."`
	Rules string   `placeholder:"FILE" help:"A rule set in JSON, whose CEL rules are compiled against the new schema."`

	Level   string   `group:"Without a registry" placeholder:"LEVEL" help:"The compatibility level; BACKWARD by default."`
	Lenient bool     `group:"Without a registry" help:"Use the LENIENT compatibility policy."`
	Refuse  []string `group:"Without a registry" placeholder:"ID" help:"Warnings that refuse the schema, as in a policy."`

	Subject   string   `group:"Against a registry" placeholder:"SUBJECT" help:"Use this subject's level, history and policy."`
	Reference []string `group:"Against a registry" placeholder:"NAME=SUBJECT[@VERSION]" sep:"none" help:"The version behind an import, where it cannot be inferred."`
	Remote    remote   `embed:"" group:"Connection"`
}

func (*checkCommand) examples() string {
	return `registry check old.avsc new.avsc
registry check v1.proto v2.proto v3.proto --level FULL_TRANSITIVE -I protos
registry check old.avsc new.avsc --table iceberg --rules rules.json
registry check --url http://127.0.0.1:8081 --subject orders-value order.avsc --fix`
}

// Help follows the summary.
func (*checkCommand) Help() string {
	return "Exits with 0 if the schema is compatible or was fixed, 1 if not, and 2 if it could not be checked."
}

func (c *checkCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	if err := c.checkFlags(line); err != nil {
		return err
	}
	out := reportPrinter{out: std.out, format: c.Format}
	file, report, err := c.judge(ctx)
	if err != nil {
		return out.failure(err)
	}
	source, outcome := file.Text, report
	if c.Fix && report.Fix != nil {
		if err := file.Rewrite(report.Fix.Schema); err != nil {
			return err
		}
		if _, outcome, err = c.judge(ctx); err != nil {
			return out.failure(fmt.Errorf("%s was fixed, but not checked again: %w", file.Path, err))
		}
		err = out.fixed(report, source, outcome, file)
	} else {
		err = out.print(report, source)
	}
	switch {
	case err != nil:
		return err
	case !outcome.Compatible:
		return errRefused
	case c.Strict && len(outcome.Warnings) > 0:
		fmt.Fprintln(std.err, "With --strict, a warning fails the check.")
		return errRefused
	}
	return nil
}

// checkFlags refuses what would be ignored, since that could pass a check that
// was never made. A URL from the environment asks for nothing.
func (c *checkCommand) checkFlags(line *kong.Context) error {
	switch {
	case c.Subject == "" && (given(line, "url") || len(c.Reference) > 0):
		return errors.New("a check against a registry needs --subject")
	case c.Subject != "" && len(c.Files) > 1:
		return errors.New("with --subject the registry has the old versions; name only the new file")
	case c.Subject != "" && (c.Level != "" || c.Lenient || len(c.Refuse) > 0):
		return errors.New("with --subject the registry's settings apply; leave out --level, --lenient and --refuse")
	}
	_, err := table.ParseFormats(c.Table...)
	return err
}

// given reports whether a flag is on the command line, and not just in the environment.
func given(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

func (c *checkCommand) judge(ctx context.Context) (file *files.File, report check.Report, err error) {
	if file, err = c.read(c.Files[len(c.Files)-1], nil); err != nil {
		return nil, report, err
	}
	rules, err := c.readRules()
	if err != nil {
		return nil, report, err
	}
	if c.Subject == "" {
		report, err = c.judgeFiles(ctx, file, rules)
	} else {
		report, err = c.judgeRemotely(ctx, file, rules)
	}
	report.Locate(file.Path)
	return file, report, err
}

func (c *checkCommand) readRules() (*model.RuleSet, error) {
	if c.Rules == "" {
		return nil, nil
	}
	text, _, err := textfile.Read(c.Rules)
	if err != nil {
		return nil, err
	}
	rules, err := cel.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Rules, err)
	}
	return rules, nil
}

func (c *checkCommand) judgeFiles(ctx context.Context, file *files.File, rules *model.RuleSet) (check.Report, error) {
	history, err := c.settings()
	if err != nil {
		return check.Report{}, err
	}
	if err := c.link(file, file); err != nil {
		return check.Report{}, err
	}
	content := model.Content{Type: file.Format.Name(), Text: file.Text, RuleSet: rules}
	proposal, err := check.Propose(ctx, file.Format, content, file.Source().Imports, check.ParsingFor(history.Settings, c.Normalize))
	if err != nil {
		return check.Report{}, file.Blame(err)
	}
	names := map[int]string{}
	for i, path := range c.Files[:len(c.Files)-1] {
		old, err := c.readOld(ctx, path, file)
		if err != nil {
			return check.Report{}, err
		}
		history.Old = append(history.Old, files.Old{Schema: old})
		names[i+1] = fmt.Sprintf("version %d (%s)", i+1, filepath.ToSlash(path))
	}
	verdict, err := check.Judge(ctx, history, proposal, 0)
	if err != nil {
		return check.Report{}, err
	}
	report := verdict.Report(ctx, check.Options{Names: names})
	if len(history.Old) == 0 {
		report.Notes = append(report.Notes, "There is nothing to compare with. Name the old file first, or give --subject.")
	}
	return report, ctx.Err()
}

// settings reads the flags that stand for a subject's config and policy.
func (c *checkCommand) settings() (history files.History, err error) {
	if c.Level != "" {
		history.Settings.Level, err = compat.ParseLevel(strings.ReplaceAll(c.Level, "-", "_"))
		if err != nil {
			return history, err
		}
	}
	if c.Lenient {
		history.Settings.Policy = new("LENIENT")
	}
	history.Policy, err = policy.Canonical(model.Policy{Refuse: c.Refuse})
	history.Policy.Tables = c.Table
	return history, err
}

func (c *checkCommand) judgeRemotely(ctx context.Context, file *files.File, rules *model.RuleSet) (check.Report, error) {
	references, err := parseReferences(c.Reference)
	if err != nil {
		return check.Report{}, err
	}
	connection, err := c.Remote.connect()
	if err != nil {
		return check.Report{}, err
	}
	return upstream.New(connection).Check(ctx, upstream.Proposal{
		Subject: c.Subject, File: file, Search: files.Search{Under: c.Include}, References: references, Normalize: c.Normalize,
		Tables: c.Table, Rules: rules,
	})
}
