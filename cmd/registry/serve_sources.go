package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/confluentenv"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/flagfile"
)

// BeforeResolve is called by [parse] once kong has read the command line and our variables.
// Each flag takes its value from the first of these that has one:
//
//  1. the command line
//  2. its REGISTRY_* variable
//  3. the file of --config
//  4. Confluent's SCHEMA_REGISTRY_* variable
//  5. its default, which an image may replace (see [imageDefaults])
func (c *serveCommand) BeforeResolve(line *kong.Context) error {
	flags := line.Selected().Flags
	configFlag := flags[slices.IndexFunc(flags, func(flag *kong.Flag) bool { return flag.Name == "config" })]
	offers := confluentOffers()
	if path, _ := line.FlagValue(configFlag).(string); path != "" {
		entries, err := flagfile.Read(path, keysOf(flags, configFlag))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			offers[entry.Key] = offer{origin: entry.Place, values: entry.Values}
		}
	}
	return offers.resolve(line)
}

// BeforeResolve gives a check of files the default level of a server with the same variables.
func (*checkCommand) BeforeResolve(line *kong.Context) error { return confluentOffers().resolve(line) }

// keysOf lists the keys of the config file: every flag but the one that names the file.
func keysOf(flags []*kong.Flag, configFlag *kong.Flag) []string {
	var keys []string
	for _, flag := range flags {
		if flag != configFlag {
			keys = append(keys, flag.Name)
		}
	}
	return keys
}

// offer is a value for a flag that has none from the command line or from its own variable.
type offer struct {
	// origin is a variable's name, or a file and a line.
	origin string
	values []string
	// err is why the origin cannot be read. It counts only if the offer is taken.
	err error
}

// offers has an offer for some flags, by their names.
type offers map[string]offer

func confluentOffers() offers {
	all := offers{}
	for _, setting := range confluentenv.Read(os.Environ()).Settings {
		all[setting.Flag] = offer{origin: setting.Variable, values: setting.Values, err: setting.Err}
	}
	return all
}

// resolve has kong take the offers for the flags that are still unset.
func (all offers) resolve(line *kong.Context) error {
	taken := map[*kong.Flag]any{}
	for _, flag := range line.Selected().Flags {
		offered, ok := all[flag.Name]
		hasVariable := slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" })
		if !ok || hasVariable || given(line, flag.Name) {
			continue
		}
		value, err := offered.valueFor(flag)
		if err != nil {
			return fmt.Errorf("%s: %w", offered.origin, err)
		}
		taken[flag] = value
	}
	line.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		return taken[flag], nil
	}))
	return nil
}

// valueFor is the offer in the form that kong takes. It is parsed once here, since kong's
// own error would not say where a bad value came from.
func (o offer) valueFor(flag *kong.Flag) (any, error) {
	var value any
	switch {
	case o.err != nil:
		return nil, o.err
	case len(o.values) == 1:
		value = o.values[0]
	case flag.IsSlice():
		list := make([]any, len(o.values))
		for i, element := range o.values {
			list[i] = element
		}
		value = list
	default:
		return nil, fmt.Errorf("%s takes one value, and not a list", flag.Name)
	}
	if flag.Enum != "" && !flag.EnumMap()[o.values[0]] {
		return nil, fmt.Errorf("%s must be one of %s", flag.Name, flag.Enum)
	}
	scratch := reflect.New(flag.Target.Type()).Elem()
	return value, flag.Parse(kong.Scan().PushTyped(value, kong.FlagValueToken), scratch)
}

// reviewConfluentVariables refuses to start with less protection than Confluent's variables
// ask for, and logs those that have no effect. It never shows a value, which may be a secret.
func (c *serveCommand) reviewConfluentVariables(log *slog.Logger) error {
	environment := confluentenv.Read(os.Environ())
	var unmet []string
	for _, demand := range environment.Demands {
		if remedy := c.Access.remedyFor(demand.Protection); remedy != "" {
			unmet = append(unmet, fmt.Sprintf("%s asks for %s: set %s", strings.Join(demand.Variables, ", "), demand.Protection, remedy))
		}
	}
	if len(unmet) > 0 {
		return errors.New("this registry does not read Confluent's security settings, and will not start with less protection. " +
			strings.Join(unmet, ". ") + ". To run without that protection, remove what asks for it")
	}
	if len(environment.KafkaStore) > 0 {
		log.Warn("schemas are kept in the data folder and not in Kafka; `registry migrate` copies those of a _schemas topic",
			"data", c.Folder.Data, "ignored", strings.Join(environment.KafkaStore, ","))
	}
	if len(environment.Ignored) > 0 {
		log.Warn("these variables have no meaning here", "ignored", strings.Join(environment.Ignored, ","))
	}
	return nil
}

// remedyFor names the settings that give a protection, or is empty if the flags give it already.
func (f accessFlags) remedyFor(protection confluentenv.Protection) string {
	switch protection {
	case confluentenv.Logins, confluentenv.ACLs:
		if f.AccessFile == "" {
			return "REGISTRY_ACCESS_FILE (--access-file) to a file of users and grants"
		}
	case confluentenv.TLS:
		if f.TLSCert == "" {
			return "REGISTRY_TLS_CERT and REGISTRY_TLS_KEY (--tls-cert, --tls-key) to PEM files"
		}
	case confluentenv.ClientCertificates:
		if f.TLSClientCA == "" {
			return "REGISTRY_TLS_CLIENT_CA (--tls-client-ca) to a PEM file of the clients' authorities"
		}
	}
	return ""
}
