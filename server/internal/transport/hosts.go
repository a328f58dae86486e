package transport

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// anyHost, among the allowed hosts, turns the check off.
const anyHost = "*"

// allowedHosts guards an open registry against DNS rebinding, in which a web page points
// its own name at 127.0.0.1. The browser then takes the registry for the page's own
// origin, and only the Host header gives the page away.
type allowedHosts []string

var hostPattern = regexp.MustCompile(`^[\w.-]+$`)

// parseHosts reads host names. Their ports and letter case do not count.
func parseHosts(hosts []string) (allowedHosts, error) {
	var allowed allowedHosts
	for _, host := range hosts {
		name := hostName(strings.TrimSpace(host))
		if name != anyHost && !isIP(name) && !hostPattern.MatchString(name) {
			return nil, fmt.Errorf("the allowed host %.80q is no host name; give one such as registry.example.com, or * for any", host)
		}
		allowed = append(allowed, name)
	}
	return allowed, nil
}

// check refuses a browser's request under a foreign name. It trusts no header such as
// X-Forwarded-Host, since a page can send those too.
func (allowed allowedHosts) check(request *http.Request) error {
	// With TLS, the browser has matched the name with the registry's certificate.
	if request.TLS != nil || !IsFromBrowser(request) {
		return nil
	}
	// Beyond loopback a registry has names that it cannot know unless it is told.
	if len(allowed) == 0 && !arrivedOnLoopback(request) {
		return nil
	}
	name := hostName(request.Host)
	// No name server has a say in these.
	isFixed := isIP(name) || name == "localhost" || strings.HasSuffix(name, ".localhost")
	if isFixed || slices.Contains(allowed, name) || slices.Contains(allowed, anyHost) {
		return nil
	}
	return errcode.Forbidden.Errorf(
		"A browser may not reach a registry without logins under the name %.80q. "+
			"Use localhost or an IP address, or start the registry with that name in --allowed-hosts.", name)
}

// IsFromBrowser looks for the headers that browsers add. It passes over two that programs
// send as well: Sec-Fetch-Mode from Node.js, and PowerShell's user agent.
func IsFromBrowser(request *http.Request) bool {
	header := request.Header
	if header["Origin"] != nil || header["Sec-Fetch-Site"] != nil || header["Sec-Fetch-Dest"] != nil {
		return true
	}
	agent := request.UserAgent()
	return strings.HasPrefix(agent, "Mozilla") && !strings.Contains(agent, "PowerShell/")
}

func arrivedOnLoopback(request *http.Request) bool {
	local, ok := request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.IP.IsLoopback()
}

// hostName is a host in lower case, without its port or a final dot.
func hostName(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

func isIP(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}
