package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/consult"
	"github.com/schemaregistry/schema-registry/internal/explain"
	"github.com/schemaregistry/schema-registry/internal/lakehouse"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/policy"
	"github.com/schemaregistry/schema-registry/internal/review"
	"github.com/schemaregistry/schema-registry/internal/rulecheck"
	"github.com/schemaregistry/schema-registry/internal/sources"
	"github.com/schemaregistry/schema-registry/internal/textfile"
	"github.com/schemaregistry/schema-registry/internal/wire"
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
	_, err := lakehouse.ParseFormats(c.Table...)
	return err
}

// given reports whether a flag is on the command line, and not just in the environment.
func given(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

func (c *checkCommand) judge(ctx context.Context) (file *sources.File, report wire.Report, err error) {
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
	explain.Locate(&report, file.Path)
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
	rules, err := rulecheck.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Rules, err)
	}
	return rules, nil
}

func (c *checkCommand) judgeFiles(ctx context.Context, file *sources.File, rules *model.RuleSet) (report wire.Report, err error) {
	judged := review.Case{History: compat.History{Level: model.DefaultLevel, Lenient: c.Lenient}, Normalize: c.Normalize}
	if c.Level != "" {
		if judged.History.Level, err = compat.ParseLevel(strings.ReplaceAll(c.Level, "-", "_")); err != nil {
			return report, err
		}
	}
	demands, err := policy.Canonical(wire.Policy{Refuse: c.Refuse})
	if err != nil {
		return report, err
	}
	judged.Refuse = demands.Refuse
	if judged.Schema, err = c.parse(ctx, file, file, false); err != nil {
		return report, err
	}
	names := map[int]string{}
	for i, path := range slices.Backward(c.Files[:len(c.Files)-1]) {
		old, err := c.readOld(ctx, path, file)
		if err != nil {
			return report, err
		}
		judged.History.Versions = append(judged.History.Versions, compat.Version{Number: i + 1, Schema: old})
		names[i+1] = fmt.Sprintf("version %d (%s)", i+1, filepath.ToSlash(path))
	}
	tables, err := lakehouse.Checks(c.Table, func() (lakehouse.History, error) { return lakehouse.HistoryOf(judged.History), nil })
	if err != nil {
		return report, err
	}
	judged.Checks = slices.Concat(tables, rulecheck.Checks(rules, judged.History))
	if report, err = explain.Check(ctx, judged, explain.Options{Names: names}); len(names) == 0 {
		report.Notes = append(report.Notes, "There is nothing to compare with. Name the old file first, or give --subject.")
	}
	return report, err
}

func (c *checkCommand) judgeRemotely(ctx context.Context, file *sources.File, rules *model.RuleSet) (wire.Report, error) {
	references, err := parseReferences(c.Reference)
	if err != nil {
		return wire.Report{}, err
	}
	connection, err := c.Remote.connect()
	if err != nil {
		return wire.Report{}, err
	}
	return consult.New(connection).Check(ctx, consult.Proposal{
		Subject: c.Subject, File: file, Search: sources.Search{Under: c.Include}, References: references, Normalize: c.Normalize,
		Tables: c.Table, Rules: rules,
	})
}
