package auth

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// file is the access file as it is written.
type file struct {
	Users  []user      `yaml:"users"`
	OIDC   *oidcConfig `yaml:"oidc"`
	Grants []grant     `yaml:"grants"`
}

// user is a name with the credentials that can log in as it.
type user struct {
	Name    string   `yaml:"name"`
	Secrets []secret `yaml:"secrets"`
	// Certificate is a name in a client certificate; see [certifies].
	Certificate string `yaml:"certificate"`
	// Token is the value of a bearer token's user claim.
	Token  string   `yaml:"token"`
	Groups []string `yaml:"groups"`
}

// oidcConfig says whose bearer tokens are accepted, and how to read them.
type oidcConfig struct {
	Issuer   string `yaml:"issuer"`
	Audience string `yaml:"audience"`
	// JWKS is the URL of the issuer's keys. If it is empty, OIDC discovery finds them.
	JWKS        string `yaml:"jwksUrl"`
	UserClaim   string `yaml:"userClaim"`
	GroupsClaim string `yaml:"groupsClaim"`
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
	return f, f.validate()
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

func (f file) validate() error {
	if len(f.Users) == 0 && f.OIDC == nil {
		return errors.New("nobody could log in; list users or oidc")
	}
	// An identity is something that no two users may share.
	type identity struct{ kind, value string }
	taken := map[identity]bool{}
	for i, u := range f.Users {
		switch {
		case u.Name == "" || strings.Contains(u.Name, ":"):
			return fmt.Errorf("user %d needs a name without a colon", i+1)
		case len(u.Secrets) == 0 && u.Certificate == "" && u.Token == "":
			return fmt.Errorf("user %q cannot log in; give it secrets, a certificate or a token", u.Name)
		}
		identities := []identity{
			{kind: "name", value: u.Name},
			{kind: "certificate", value: u.Certificate},
			{kind: "token", value: u.Token},
		}
		for _, id := range identities {
			if id.value != "" && taken[id] {
				return fmt.Errorf("two users have the %s %q; keep one", id.kind, id.value)
			}
			taken[id] = true
		}
	}
	for i, g := range f.Grants {
		if len(g.Users)+len(g.Groups) == 0 || len(g.Allow) == 0 || len(g.Subjects) == 0 {
			return fmt.Errorf("grant %d needs users or groups, allow, and subjects", i+1)
		}
		for _, name := range g.Users {
			if !taken[identity{kind: "name", value: name}] {
				return fmt.Errorf("grant %d names %q, who is not listed under users", i+1, name)
			}
		}
	}
	return f.OIDC.validate()
}

func (c *oidcConfig) validate() error {
	if c == nil {
		return nil
	}
	if issuer, err := url.Parse(c.Issuer); err != nil || issuer.Host == "" {
		return errors.New("oidc needs the issuer's URL")
	}
	if c.Audience == "" {
		return errors.New("oidc needs an audience, or a token for any of the issuer's applications would do")
	}
	return nil
}
