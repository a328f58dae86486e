package notify

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Hosts is where the operator lets webhooks go. The zero value allows nothing.
type Hosts struct {
	all bool
	// names are in lower case. One that starts with "*." stands for the names below it.
	names    []string
	networks []netip.Prefix
}

var hostPattern = regexp.MustCompile(`^(\*\.)?[\w-]+(\.[\w-]+)*$`)

// ParseHosts reads names, addresses and networks, or "*" for any host, or "none".
func ParseHosts(entries []string) (Hosts, error) {
	var h Hosts
	for _, entry := range entries {
		entry = canonicalName(strings.TrimSpace(entry))
		network, networkErr := netip.ParsePrefix(entry)
		address, addressErr := netip.ParseAddr(entry)
		switch {
		case entry == "none" && len(entries) == 1:
		case entry == "*":
			h.all = true
		case networkErr == nil:
			h.networks = append(h.networks, network)
		case addressErr == nil:
			address = address.Unmap()
			h.networks = append(h.networks, netip.PrefixFrom(address, address.BitLen()))
		case hostPattern.MatchString(entry) && entry != "none":
			h.names = append(h.names, entry)
		default:
			return Hosts{}, fmt.Errorf("the webhook host %.80q is not valid; list names, addresses and networks without ports, "+
				"such as hooks.slack.com,*.example.com,10.0.0.0/8, or give only * or none", entry)
		}
	}
	return h, nil
}

func canonicalName(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

// Check refuses a host that cannot be allowed, whatever address its name has. It asks no name server.
func (h Hosts) Check(host string) error {
	host = canonicalName(host)
	allowed := h.all || h.lists(host) || len(h.networks) > 0
	if address, err := netip.ParseAddr(host); err == nil {
		allowed = h.allows(host, address)
	}
	if !allowed {
		return notAllowed(fmt.Sprintf("%.300q", host))
	}
	return nil
}

func (h Hosts) lists(host string) bool {
	return slices.ContainsFunc(h.names, func(name string) bool {
		suffix, isPattern := strings.CutPrefix(name, "*")
		return name == host || isPattern && strings.HasSuffix(host, suffix)
	})
}

// allows reports whether a host may be reached at an address.
func (h Hosts) allows(host string, address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	switch {
	case slices.ContainsFunc(h.networks, func(network netip.Prefix) bool { return network.Contains(address) }):
		return true
	case address.IsLoopback():
		// Whoever controls a listed name must not be able to point it at the registry's own machine.
		return h.all || host == "localhost" && h.lists(host)
	case !address.IsGlobalUnicast():
		// This covers the link-local addresses, at which clouds hand out credentials.
		return false
	default:
		return h.all || h.lists(host)
	}
}

// dial checks the very address that it connects to, so a name that changes its address gains nothing.
func (h Hosts) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	if err := h.Check(host); err != nil {
		return nil, err
	}
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err == nil && !h.allows(canonicalName(host), target.Addr()) {
			return notAllowed(fmt.Sprintf("%.300q at %s", host, target.Addr()))
		}
		return err
	}}
	return dialer.DialContext(ctx, network, hostPort)
}

func notAllowed(host string) error {
	return errcode.Unprocessable.Errorf("Webhooks may not go to %s. Start the registry with that host in --webhook-hosts.", host)
}
