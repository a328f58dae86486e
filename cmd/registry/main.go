// Command registry is a Confluent-compatible schema registry for Avro, Protobuf
// and JSON Schema, and the tools that go with it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands is the command line. Each flag is declared once, in its command's
// struct; see [addVariables] for those that the environment can set.
type commands struct {
	Serve serveCommand `cmd:"" group:"Run" help:"Run the registry."`

	Check  checkCommand  `cmd:"" group:"Everyday" help:"Check a schema change: show a record that breaks, and a fix."`
	Decode decodeCommand `cmd:"" group:"Everyday" help:"Turn a Kafka message into JSON."`
	Encode encodeCommand `cmd:"" group:"Everyday" help:"Turn JSON into a Kafka message."`
	Init   initCommand   `cmd:"" group:"Schemas as code" help:"Write a registry.yaml for a folder of schemas."`
	Scan   scanCommand   `cmd:"" group:"Everyday" help:"Count the versions that Kafka's topics still hold."`
	Plan   planCommand   `cmd:"" group:"Schemas as code" help:"Show what applying registry.yaml would do."`
	Apply  applyCommand  `cmd:"" group:"Schemas as code" help:"Carry registry.yaml out as one change, or not at all."`
	Export exportCommand `cmd:"" group:"Schemas as code" help:"Write a registry's subjects as files and a registry.yaml."`

	Subjects   subjectsCommand   `cmd:"" group:"Everyday" help:"List subjects."`
	Versions   versionsCommand   `cmd:"" group:"Everyday" help:"List a subject's versions."`
	Get        getCommand        `cmd:"" group:"Everyday" help:"Print the schema of a version or an id."`
	Register   registerCommand   `cmd:"" group:"Everyday" help:"Register a file as a subject's next version."`
	Delete     deleteCommand     `cmd:"" group:"Everyday" help:"Delete a version or a subject."`
	Diff       diffCommand       `cmd:"" group:"Everyday" help:"Show how two versions, subjects or contexts differ, field by field."`
	Search     searchCommand     `cmd:"" group:"Everyday" help:"Find subjects, fields and tags, such as every field tagged PII."`
	Table      tableCommand      `cmd:"" group:"Everyday" help:"Derive an Iceberg or Delta table, or keep a live one in step."`
	History    historyCommand    `cmd:"" group:"Everyday" help:"Show who changed what, or what was refused."`
	Usage      usageCommand      `cmd:"" group:"Everyday" help:"Show who uses each version, or which versions nobody has used."`
	Undo       undoCommand       `cmd:"" group:"Everyday" help:"Reverse a change by a new one."`
	Completion completionCommand `cmd:"" group:"Everyday" help:"Print the script that completes commands in a shell."`
	Complete   completeCommand   `cmd:"" hidden:"" passthrough:""`

	Config   configCommand   `cmd:"" group:"Settings" help:"Print or change a compatibility level and the rest of a config."`
	Mode     modeCommand     `cmd:"" group:"Settings" help:"Print or change a mode, such as READONLY."`
	Policy   policyCommand   `cmd:"" group:"Settings" help:"List, print or change policies."`
	Webhooks webhooksCommand `cmd:"" group:"Settings" help:"List or change who is told of changes, refusals and sunsets."`

	Promote  promoteCommand  `cmd:"" group:"Back and forward" help:"Take subjects and their references to another context or registry."`
	Rollback rollbackCommand `cmd:"" group:"Back and forward" help:"Make an earlier version's schema the latest again."`
	Blocks   blocksCommand   `cmd:"" group:"Back and forward" help:"List the schemas that rollbacks have blocked."`
	Unblock  unblockCommand  `cmd:"" group:"Back and forward" help:"Let a subject take a blocked schema again."`

	Consume      consumeCommand      `cmd:"" group:"Who reads" help:"Declare the schema that a consumer reads a subject with."`
	Consumers    consumersCommand    `cmd:"" group:"Who reads" help:"List the declared consumers."`
	Deprecate    deprecateCommand    `cmd:"" group:"Who reads" help:"Announce that a subject, a version or a field will go."`
	Deprecations deprecationsCommand `cmd:"" group:"Who reads" help:"List what is deprecated, and who still uses it."`
	Impact       impactCommand       `cmd:"" group:"Who reads" help:"List what depends on a subject or a field."`

	Health      healthCommand      `cmd:"" group:"Operate" help:"Ask a registry whether it is ready."`
	Backup      backupCommand      `cmd:"" group:"Operate" help:"Save a backup of a running registry."`
	Restore     restoreCommand     `cmd:"" group:"Operate" help:"Make a data folder from a backup."`
	Verify      verifyCommand      `cmd:"" group:"Operate" help:"Check a stopped registry's data, or a backup."`
	Compact     compactCommand     `cmd:"" group:"Operate" help:"Shrink a stopped registry's file and wipe erased schemas from it."`
	Credentials credentialsCommand `cmd:"" group:"Operate" help:"Make a user's entry for the access file."`
	Whoami      whoamiCommand      `cmd:"" group:"Operate" help:"Show who a login is, and its grants."`
	Seed        seedCommand        `cmd:"" group:"Operate" help:"Fill an empty PostgreSQL database from a stopped node's data."`
	Migrate     migrateCommand     `cmd:"" group:"Operate" help:"Copy another registry, its topic or a dump, with every id."`
	Version     versionCommand     `cmd:"" group:"Operate" help:"Print the version."`
}

func (*commands) examples() string {
	return `registry serve
registry help serve
registry --version`
}

// streams is a command's standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// Exit statuses. A pipeline must be able to tell the answer "no" from a failure to answer.
const (
	exitRefused = 1
	exitFailed  = 2
)

// errRefused ends a command whose answer is "no". The command has printed the reason already.
var errRefused = errors.New("refused")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}

// run executes a command line, prints its error if there is one, and returns the exit status.
func run(ctx context.Context, args []string, std streams) int {
	err := execute(ctx, args, std)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errRefused):
		return exitRefused
	default:
		printError(std.err, err)
		return exitFailed
	}
}

func execute(ctx context.Context, args []string, std streams) error {
	line, err := parse(&commands{}, withUsualSpellings(args), std)
	if errors.Is(err, errHelped) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w; add --help for usage", err)
	}
	if err := refuseBlanks(line); err != nil {
		return err
	}
	return runSelected(ctx, line, std)
}

// newParser makes a parser that reads a command line into target.
func newParser(target *commands, more ...kong.Option) *kong.Kong {
	options := []kong.Option{
		kong.Name("registry"),
		kong.Description(description()),
		kong.PostBuild(addVariables),
		kong.Help(printHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		helpVariables(),
		imageDefaults(),
	}
	return kong.Must(target, append(options, more...)...)
}

// neverBlank lists the flags for which an empty value is dangerous. The command would ask
// the default registry, pass a check that was never made, or serve without logins.
var neverBlank = []string{
	"url", "subject", "against", "table", "rules", "access-file", "tls-client-ca", "postgres", "config",
	"field", "sunset", "expires", "webhook-hosts", "catalog", "delta-log",
}

// refuseBlanks refuses an empty required argument, and an empty flag of [neverBlank].
// The usual cause is an unset shell variable.
func refuseBlanks(line *kong.Context) error {
	for _, step := range line.Path {
		flag, argument := step.Flag, step.Positional
		switch {
		case flag != nil && slices.Contains(neverBlank, flag.Name) && flag.Target.Len() == 0:
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		case argument != nil && argument.Required && argument.Target.String() == "":
			return fmt.Errorf("<%s> is empty; give it a value", argument.Name)
		}
	}
	return nil
}

// passwordPattern matches the password in scheme://user:password@host and in password=value.
// Its groups are the text around the password.
var passwordPattern = regexp.MustCompile(`(://[^\s:/]*:)\S+(@)|(password=)[^\s&]+`)

// withoutPasswords hides the passwords in URLs. A usage error quotes the argument
// that it did not expect, which may be a URL whose flag was left out.
func withoutPasswords(message string) string {
	return passwordPattern.ReplaceAllString(message, "${1}${3}xxxxx${2}")
}
