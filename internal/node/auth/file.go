package auth

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// file is the access file as it is written.
type file struct {
	Users  []user        `yaml:"users"`
	OIDC   issuerConfigs `yaml:"oidc"`
	Grants []grant       `yaml:"grants"`
	// SessionLifetime is how long a sign-in to the web page lasts. Zero means the default.
	SessionLifetime lifetime `yaml:"sessionLifetime"`
}

// user is a name with the credentials that can log in as it.
type user struct {
	Name    string   `yaml:"name"`
	Secrets []secret `yaml:"secrets"`
	// Certificate is a name in a client certificate; see [certifies].
	Certificate string `yaml:"certificate"`
	// Token is the value of a bearer token's user claim; see [file.principal].
	Token  string   `yaml:"token"`
	Groups []string `yaml:"groups"`
	// AWSKeys sign requests to Glue's API.
	AWSKeys []awsKey `yaml:"awsKeys"`
}

// oidcConfig says whose bearer tokens are accepted, and how to read them.
type oidcConfig struct {
	// Name sets the issuer's users and groups apart from all others. One issuer may have none.
	Name     string `yaml:"name"`
	Issuer   string `yaml:"issuer"`
	Audience string `yaml:"audience"`
	// JWKS is the URL of the issuer's keys. If it is empty, OIDC discovery finds them.
	JWKS        string `yaml:"jwksUrl"`
	UserClaim   string `yaml:"userClaim"`
	GroupsClaim string `yaml:"groupsClaim"`
	// RequiredClaims has the value that each of some claims must have, or include.
	RequiredClaims map[string]string `yaml:"requiredClaims"`
	// SignIn is nil unless people sign in to the web page at this issuer.
	SignIn *signInConfig `yaml:"signIn"`
}

type issuerConfigs []oidcConfig

// UnmarshalYAML reads a list of issuers, or a single one. It has the library's older
// signature, since only that goes on refusing unknown keys.
func (all *issuerConfigs) UnmarshalYAML(decode func(any) error) error {
	isList := decode(new([]yaml.Node)) == nil
	if isList {
		return decode((*[]oidcConfig)(all))
	}
	*all = make(issuerConfigs, 1)
	return decode(&(*all)[0])
}

// grant gives users and groups some permissions on some subjects.
type grant struct {
	Users    []string     `yaml:"users"`
	Groups   []string     `yaml:"groups"`
	Allow    []permission `yaml:"allow"`
	Subjects []pattern    `yaml:"subjects"`
}

type permission registry.Permission

// UnmarshalYAML takes a known permission in any letter case.
func (p *permission) UnmarshalYAML(node *yaml.Node) error {
	known := registry.Permissions()
	*p = permission(strings.ToLower(node.Value))
	if !slices.Contains(known, registry.Permission(*p)) {
		return fmt.Errorf("line %d: %.40q is not a permission; use one of %v", node.Line, node.Value, known)
	}
	return nil
}

type lifetime time.Duration

// UnmarshalYAML reads a length of time such as 8h or 7d.
func (l *lifetime) UnmarshalYAML(node *yaml.Node) error {
	period, err := when.Period(node.Value)
	if err != nil || period < time.Second {
		return fmt.Errorf("line %d: %.40q is no lifetime; write it like 30m, 8h or 7d", node.Line, node.Value)
	}
	*l = lifetime(period)
	return nil
}

// These match parts of the YAML library's errors.
var (
	// quotedValue is how the YAML library repeats a value, which may be a secret.
	quotedValue = regexp.MustCompile(" `[^\n]*`")
	unknownKey  = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongKind   = regexp.MustCompile(`cannot unmarshal !!\w+ into (\[\])?\S+`)
)

func parseFile(text string) (file, error) {
	var f file
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(&f)
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		return f, errors.New(reword(typeErr.Errors[0]))
	}
	switch {
	case errors.Is(err, io.EOF):
		return f, errors.New("it is empty; list users or oidc, and grants")
	case err != nil && strings.HasPrefix(err.Error(), "yaml: "):
		return f, fmt.Errorf("%w; check the quotes, and indent with spaces", err)
	case err != nil:
		return f, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return f, errors.New("it holds a second YAML document; remove the line of dashes")
	}
	return f, nil
}

// reword describes a YAML error by the file's keys, not by our Go types. It also
// removes the value that the error quotes.
func reword(message string) string {
	message = quotedValue.ReplaceAllString(message, "")
	message = unknownKey.ReplaceAllString(message, `the key "$1" is unknown here; check its spelling`)
	return wrongKind.ReplaceAllStringFunc(message, func(match string) string {
		if strings.Contains(match, "[]") {
			return "a list is needed here; put the value in brackets"
		}
		return "the value is of the wrong kind"
	})
}
