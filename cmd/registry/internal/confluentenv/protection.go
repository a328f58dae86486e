package confluentenv

import (
	"regexp"
	"slices"
	"strings"
)

// Protection is something that keeps strangers out, in the words of a message.
type Protection string

// The protections that a variable can ask for.
const (
	Logins             Protection = "logins"
	ACLs               Protection = "access control"
	TLS                Protection = "TLS"
	ClientCertificates Protection = "client certificates"
)

// Demand is a protection, with the variables that ask for it.
type Demand struct {
	Protection Protection
	Variables  []string
}

func (e *Environment) demand(protection Protection, variable string) {
	i := slices.IndexFunc(e.Demands, func(d Demand) bool { return d.Protection == protection })
	if i < 0 {
		e.Demands = append(e.Demands, Demand{Protection: protection, Variables: []string{variable}})
		return
	}
	e.Demands[i].Variables = append(e.Demands[i].Variables, variable)
}

// guard says which variables ask for a protection, and with which values they do not.
type guard struct {
	names      *regexp.Regexp
	protection Protection
	// off lists, in lower case, the values that ask for nothing.
	off []string
}

// The patterns allow for a prefix, since a setting may be for one named listener, and older
// settings repeat SCHEMA_REGISTRY_. A trust store alone asks for nothing: clients set one too.
var guards = []guard{
	{names: regexp.MustCompile(`(^|_)(AUTHENTICATION_METHOD|AUTH_MECHANISM)$`), protection: Logins, off: []string{"none"}},
	{names: regexp.MustCompile(`^(OAUTHBEARER_|REST_SERVLET_INITIALIZOR_CLASSES$|PUBLIC_KEY_PATH$)`), protection: Logins},
	{names: regexp.MustCompile(`(^|_)(AUTHORIZER_CLASS$|ACL_)|^CONFLUENT_METADATA_`), protection: ACLs},
	{names: regexp.MustCompile(`(^|_)CLIENT_AUTH(ENTICATION)?$`), protection: ClientCertificates, off: []string{"none", "false"}},
	{names: regexp.MustCompile(`(^|_)SSL_(KEYSTORE_|KEY_PASSWORD$)`), protection: TLS},
	{names: regexp.MustCompile(`(^|_)INTER_INSTANCE_PROTOCOL$`), protection: TLS, off: []string{"http"}},
}

// builtInExtension matches the extensions whose routes this registry has anyway.
var builtInExtension = regexp.MustCompile(`\.(DekRegistry|RuleSet)ResourceExtension$`)

// protectionFor is what a variable asks for, if anything. isGuard is also set for
// a variable that could ask for a protection, and has a value that does not.
func (all variables) protectionFor(name string) (protection Protection, isGuard bool) {
	value := all[name]
	switch {
	case name == "LISTENERS":
		if slices.ContainsFunc(split(value), all.usesTLS) {
			return TLS, true
		}
		return "", true
	case name == "LISTENER_PROTOCOL_MAP":
		return "", true
	case strings.HasSuffix(name, "RESOURCE_EXTENSION_CLASS"):
		// Confluent's access control is an extension, and an unknown one may be somebody's own.
		if slices.ContainsFunc(split(value), func(class string) bool { return !builtInExtension.MatchString(class) }) {
			return ACLs, true
		}
		return "", true
	}
	for _, g := range guards {
		if !g.names.MatchString(name) {
			continue
		}
		if slices.Contains(g.off, strings.ToLower(value)) {
			return "", true
		}
		return g.protection, true
	}
	return "", false
}

// usesTLS reports whether a listener is anything but plain HTTP. In place of a scheme it
// may have a name, which a list such as internal:http,external:https explains.
func (all variables) usesTLS(listener string) bool {
	scheme, _, hasScheme := strings.Cut(strings.ToLower(listener), "://")
	protocols := strings.ReplaceAll(strings.ToLower(all["LISTENER_PROTOCOL_MAP"]), " ", "")
	plain := scheme == "http" || slices.Contains(split(protocols), scheme+":http")
	return hasScheme && !plain
}
