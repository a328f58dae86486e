package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/changes"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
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
	Files   []string `arg:"" optional:"" name:"file" help:"The old versions, oldest first, then the new one; or an old and a new folder. With --subject or --against, only the new one."`
	Against string   `placeholder:"git:REF" help:"Check a folder, by default this one, against its files in a git revision."`

	schemaFiles `embed:""`
	Normalize   bool   `help:"Judge the normalized text, as a client with normalize.schemas does."`
	Format      string `enum:"text,json,github" default:"text" placeholder:"FORMAT" help:"Print text, github annotations or json."`
	Fix         bool   `help:"Rewrite the new file with the fix, if there is a safe one."`
	UnsafeFixes bool   `help:"Let --fix also write a fix that is a guess or a revert."`
	Strict      bool   `help:"Fail on warnings too."`

	Table []string `placeholder:"FORMAT" help:"Refuse what a table cannot take: ${table_formats}."`
	Rules string   `placeholder:"FILE" help:"A rule set in JSON, whose CEL and JSONata rules are checked with the new schema."`

	Level   string           `group:"Without a registry" placeholder:"LEVEL" help:"The compatibility level; that of --default-level if it is left out."`
	Lenient bool             `group:"Without a registry" help:"Use the LENIENT compatibility policy."`
	Refuse  []string         `group:"Without a registry" placeholder:"ID" help:"Warnings that refuse the schema, as in a policy."`
	Default defaultLevelFlag `embed:"" group:"Without a registry"`

	Subject   string   `group:"Against a registry" placeholder:"SUBJECT" help:"Use this subject's level, history and policy."`
	Reference []string `group:"Against a registry" placeholder:"NAME=SUBJECT[@VERSION]" sep:"none" help:"The version behind an import, where it cannot be inferred."`
	Remote    remote   `embed:"" group:"Connection"`
}

func (*checkCommand) examples() string {
	return `registry check old.avsc new.avsc
registry check schemas --against git:main --strict
registry check v1.proto v2.proto v3.proto --level FULL_TRANSITIVE -I protos
registry check old.avsc new.avsc --table iceberg --rules rules.json
registry check --url http://127.0.0.1:8081 --subject orders-value order.avsc --fix`
}

// Help is the text that kong prints under the command's summary.
func (*checkCommand) Help() string {
	return "Exits with 0 if the schema is compatible or was fixed, 1 if not, and 2 if it could not be checked."
}

func (c *checkCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	if err := c.checkFlags(line); err != nil {
		return err
	}
	printer := render.ReportPrinter{Out: std.out, Format: c.Format}
	if c.checksTrees() {
		return c.runTrees(ctx, std, printer)
	}
	file, report, err := c.judge(ctx)
	if err != nil {
		return printer.Annotate(err)
	}
	if c.Fix && report.Fix != nil {
		report, err = c.fix(ctx, printer, file, report)
	} else {
		err = printer.Print(report, file.Written)
	}
	if err != nil {
		return err
	}
	return c.outcome(std, report.Compatible, len(report.Warnings) > 0)
}

// outcome turns a verdict into the command's error.
func (c *checkCommand) outcome(std streams, compatible, warned bool) error {
	switch {
	case !compatible:
		return errRefused
	case c.Strict && warned:
		fmt.Fprintln(std.err, "With --strict, a warning fails the check.")
		return errRefused
	}
	return nil
}

// checkFlags refuses flags that would be ignored, since the user would then trust a check
// that was never made. REGISTRY_URL may be set for other commands, so it does not count.
func (c *checkCommand) checkFlags(line *kong.Context) error {
	hasRemoteFlags := given(line, "url") || len(c.Reference) > 0
	hasLocalFlags := c.Level != "" || c.Lenient || len(c.Refuse) > 0 || given(line, "default-level")
	switch {
	case len(c.Files) == 0 && c.Against == "":
		return errors.New("name the files or folders to check, or add --against git:main; add --help for usage")
	case slices.Contains(c.Files, ""):
		return errors.New("<file> is empty; give it a value")
	case c.UnsafeFixes && !c.Fix:
		return errors.New("--unsafe-fixes only says what --fix may write; add --fix")
	case c.Subject == "" && hasRemoteFlags:
		return errors.New("a check against a registry needs --subject")
	case c.Subject != "" && len(c.Files) > 1:
		return errors.New("with --subject the registry has the old versions; name only the new file")
	case c.Subject != "" && hasLocalFlags:
		return errors.New("with --subject the registry's settings apply; leave out --level, --lenient and --refuse, and any --default-level")
	}
	_, err := table.ParseFormats(c.Table...)
	return err
}

// fix rewrites the file with the report's fix, checks it again, and prints both reports.
// It returns the second. If the fix may not be written, it prints the first with the reason.
func (c *checkCommand) fix(
	ctx context.Context, printer render.ReportPrinter, file *files.File, before check.Report,
) (check.Report, error) {
	original := file.Written
	if reason := cmp.Or(file.Rewritable(), checkSafety(*before.Fix, file, c.UnsafeFixes)); reason != nil {
		before.Notes = append(before.Notes, reason.Error()+".")
		return before, printer.Print(before, original)
	}
	if err := file.Rewrite(before.Fix.Schema); err != nil {
		return check.Report{}, err
	}
	_, after, err := c.judge(ctx)
	if err != nil {
		return check.Report{}, printer.Annotate(fmt.Errorf("%s was fixed, but not checked again: %w", file.Path, err))
	}
	return after, printer.PrintFixed(before, original, after, file)
}

// checkSafety refuses to write a fix that is not safe, unless the user has allowed that.
func checkSafety(fix check.Fix, file *files.File, unsafeFixes bool) error {
	if fix.Safety == compat.SafeFix || unsafeFixes {
		return nil
	}
	return fmt.Errorf("%s is left as it is, because no fix is known to be safe; edit it, or add --unsafe-fixes to write the first one",
		file.Path)
}

// judge reads the new file and checks it against the old files or the subject.
func (c *checkCommand) judge(ctx context.Context) (*files.File, check.Report, error) {
	file, err := c.loader().Read(c.Files[len(c.Files)-1])
	if err != nil {
		return nil, check.Report{}, err
	}
	settings, err := c.localSettings()
	if err != nil {
		return nil, check.Report{}, err
	}
	var report check.Report
	if c.Subject == "" {
		report, err = c.judgeByFiles(ctx, file, settings)
	} else {
		report, err = c.judgeByRegistry(ctx, file, settings.Rules)
	}
	file.LocateReport(&report)
	return file, report, err
}

// readRules reads the file of --rules. Without that flag it returns nil.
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

func (c *checkCommand) judgeByFiles(ctx context.Context, file *files.File, settings changes.Settings) (check.Report, error) {
	return c.loader().Check(ctx, files.Proposal{
		File:      file,
		OldPaths:  c.Files[:len(c.Files)-1],
		Settings:  settings.InForce(),
		Policy:    settings.Policy,
		Rules:     settings.Rules,
		Normalize: settings.Normalize,
	})
}

// localSettings reads the flags that stand for a subject's config, policy and rules.
func (c *checkCommand) localSettings() (settings changes.Settings, err error) {
	settings.Normalize = c.Normalize
	settings.DefaultLevel = c.Default.level()
	if c.Lenient {
		settings.Config.Policy = new("LENIENT")
	}
	if c.Level != "" {
		settings.Config.Level, err = compat.ParseLevel(strings.ReplaceAll(c.Level, "-", "_"))
		if err != nil {
			return changes.Settings{}, err
		}
	}
	settings.Policy, err = policy.Canonical(model.Policy{Refuse: c.Refuse})
	if err != nil {
		return changes.Settings{}, err
	}
	settings.Policy.Tables = c.Table
	settings.Rules, err = c.readRules()
	return settings, err
}

func (c *checkCommand) judgeByRegistry(ctx context.Context, file *files.File, rules *model.RuleSet) (check.Report, error) {
	references, err := parseReferences(c.Reference)
	if err != nil {
		return check.Report{}, err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return check.Report{}, err
	}
	return upstream.New(registry).Check(ctx, upstream.Proposal{
		Subject:    c.Subject,
		File:       file,
		Search:     files.Search{Under: c.Include},
		References: references,
		Normalize:  c.Normalize,
		Tables:     c.Table,
		Rules:      rules,
	})
}
