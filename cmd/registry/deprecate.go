package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

type deprecateCommand struct {
	Subject string     `arg:"" help:"The subject."`
	Version *int32     `arg:"" optional:"" help:"A version's number; the whole subject by default."`
	Field   string     `placeholder:"PATH" help:"Deprecate only this field, such as customer.email."`
	Sunset  string     `placeholder:"DATE" xor:"sunset" help:"When it may be removed: a date, or a period from now such as 90d."`
	Message string     `short:"m" placeholder:"TEXT" xor:"message" help:"What its users should do instead."`
	Lift    bool       `xor:"sunset,message" help:"Take the deprecation back."`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*deprecateCommand) examples() string {
	return `registry deprecate orders-value 1 --sunset 2030-06-30 --message "Move to version 3"
registry deprecate orders-value --field customer.fax --sunset 90d
registry deprecate orders-value 1 --lift`
}

func (c *deprecateCommand) Run(ctx context.Context, std streams) error {
	if model.Or(c.Version, 1) < 1 {
		return errors.New("a version's number starts at 1; leave it out to mean the whole subject")
	}
	target := deprecation.Target{Subject: registry.Subject(c.Subject), Version: model.Or(c.Version, 0), Field: c.Field}
	sunset, err := dateOrPeriod("--sunset", c.Sunset)
	if err != nil {
		return err
	}
	connection, err := c.Remote.connect()
	if err != nil {
		return err
	}
	var shown deprecation.Deprecation
	if c.Lift {
		shown, err = connection.LiftDeprecation(ctx, target)
	} else {
		shown, err = connection.Deprecate(ctx, target, deprecation.Announcement{Sunset: sunset, Message: c.Message})
	}
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return render.JSON(std.out, shown)
	case c.Lift:
		fmt.Fprintf(std.out, "No longer deprecated: %s.\n", terminal.Line(shown.Target.String()))
	default:
		render.Deprecation(std.out, shown)
	}
	return nil
}

// dateOrPeriod turns a flag's value into a date. A period counts from now.
func dateOrPeriod(flag, text string) (string, error) {
	if period, err := when.Period(text); err == nil {
		return when.Text(time.Now().Add(period)), nil
	}
	date, err := when.Date(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w, or as a period such as 90d", flag, err)
	}
	return when.Text(date), nil
}
