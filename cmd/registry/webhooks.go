package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

type webhooksCommand struct {
	Name     string       `arg:"" optional:"" help:"A webhook. Without it, all are listed."`
	Settings webhookFlags `embed:"" group:"Create or change"`
	Delete   bool         `help:"Delete the webhook."`
	Check    bool         `help:"Exit with 1 if a listed webhook is failing."`
	Output   textOrJSON   `embed:""`
	Remote   remote       `embed:"" group:"Connection"`
}

// webhookFlags each change one thing, and leave the rest as it is.
type webhookFlags struct {
	To         string   `placeholder:"URL" xor:"to" help:"The receiver."`
	ToFile     string   `placeholder:"FILE" xor:"to" help:"A file with the receiver's URL, if that is a secret."`
	As         string   `placeholder:"FORM" help:"Send json (the default), slack or openlineage."`
	Events     []string `placeholder:"TYPE" help:"Some of change, refusal, sunset and usage (default: all but usage; for openlineage, all)."`
	Prefix     string   `placeholder:"PREFIX" help:"Only the subjects that start like this (default: ':*:', all of every context)."`
	Namespace  string   `placeholder:"NAME" help:"OpenLineage's name for the Kafka cluster, such as kafka://broker:9092."`
	SecretFile string   `placeholder:"FILE" help:"A file with the secret to sign with. Without it, a new webhook is given one."`
	BearerFile string   `placeholder:"FILE" help:"A file with a bearer token for the receiver. An empty one removes the token."`
	After      *uint64  `placeholder:"REVISION" help:"Go on after this revision, to skip changes or to send them again."`
	Pause      bool     `xor:"pause" help:"Send nothing until it is resumed."`
	Resume     bool     `xor:"pause" help:"Go on where it was paused."`
}

func (*webhooksCommand) examples() string {
	return `registry webhooks
registry webhooks audit --to https://audit.example.com/hook
registry webhooks orders-team --to-file slack-url.txt --as slack --prefix orders-
registry webhooks catalog --to http://marquez:5000/api/v1/lineage --as openlineage --namespace kafka://broker:9092 --after 0
registry webhooks audit --delete`
}

func (c *webhooksCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	sets := !reflect.ValueOf(c.Settings).IsZero()
	switch {
	case given(line, "to") && c.Settings.To == "":
		return errors.New("--to is empty; give it the receiver's URL")
	case given(line, "prefix") && c.Settings.Prefix == "":
		return errors.New("--prefix is empty; give it a value, or ':*:' for all subjects")
	case c.Name == "" && (sets || c.Delete):
		return errors.New("name the webhook, as in: registry webhooks audit --to URL")
	case sets && c.Delete:
		return errors.New("--delete takes no settings; leave them out, or leave out --delete")
	case c.Check && (sets || c.Delete):
		return errors.New("--check only reads; run it on its own")
	}
	registry, err := c.Remote.connect()
	switch {
	case err != nil:
		return err
	case sets:
		return c.set(ctx, std, registry)
	case c.Delete:
		return c.delete(ctx, std, registry)
	default:
		return c.list(ctx, std, registry)
	}
}

func (c *webhooksCommand) list(ctx context.Context, std streams, registry *client.Client) error {
	statuses, err := c.statuses(ctx, registry)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		err = render.JSON(std.out, statuses)
	case len(statuses) == 0:
		fmt.Fprintln(std.err, "There is no webhook. Create one with: registry webhooks NAME --to URL")
	default:
		for _, status := range statuses {
			render.WebhookStatus(std.out, status)
		}
	}
	isFailing := func(s notify.Status) bool { return s.Failures > 0 && !s.Paused }
	if err == nil && c.Check && slices.ContainsFunc(statuses, isFailing) {
		return errRefused
	}
	return err
}

func (c *webhooksCommand) statuses(ctx context.Context, registry *client.Client) ([]notify.Status, error) {
	if c.Name == "" {
		return registry.Webhooks(ctx)
	}
	status, err := registry.Webhook(ctx, c.Name)
	return []notify.Status{status}, err
}

func (c *webhooksCommand) set(ctx context.Context, std streams, registry *client.Client) error {
	request, err := c.Settings.request()
	if err != nil {
		return err
	}
	saved, err := registry.SetWebhook(ctx, c.Name, request)
	if err != nil {
		return asRefusal(std, err)
	}
	if c.Output.json() {
		return render.JSON(std.out, saved)
	}
	render.Webhook(std.out, saved.Webhook)
	if saved.Secret != "" {
		fmt.Fprintln(std.out, "Its messages are signed with this secret, which is not shown again:", terminal.Line(saved.Secret))
	}
	return nil
}

func (c *webhooksCommand) delete(ctx context.Context, std streams, registry *client.Client) error {
	deleted, err := registry.DeleteWebhook(ctx, c.Name)
	if err != nil {
		return asRefusal(std, err)
	}
	if c.Output.json() {
		return render.JSON(std.out, deleted)
	}
	fmt.Fprint(std.out, "Deleted ")
	render.Webhook(std.out, deleted)
	return nil
}

func (f webhookFlags) request() (webhook.Request, error) {
	address, addressErr := readSecret(f.ToFile)
	secret, secretErr := readSecret(f.SecretFile)
	token, tokenErr := readSecret(f.BearerFile)
	if err := errors.Join(addressErr, secretErr, tokenErr); err != nil {
		return webhook.Request{}, err
	}
	if f.ToFile != "" && address == "" || f.SecretFile != "" && secret == "" {
		return webhook.Request{}, errors.New("the file of --to-file or --secret-file is empty; write the value into it")
	}
	request := webhook.Request{
		URL:           cmp.Or(f.To, address),
		Format:        webhook.Format(strings.ToLower(f.As)),
		SubjectPrefix: f.Prefix,
		Namespace:     f.Namespace,
		Secret:        secret,
		After:         f.After,
	}
	for _, name := range f.Events {
		request.Events = append(request.Events, webhook.EventType(strings.ToLower(strings.TrimSpace(name))))
	}
	if f.BearerFile != "" {
		request.Token = &token
	}
	if f.Pause || f.Resume {
		request.Paused = &f.Pause
	}
	return request, nil
}

// readSecret reads a file that holds one value. Without a path, the value is empty.
func readSecret(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, _, err := textfile.Read(path)
	return strings.TrimSpace(text), err
}
