package main

import (
	"context"
	"fmt"
	"net"
	"strings"
)

// addresses splits --listen.
func (c *serveCommand) addresses() []string {
	addresses := strings.Split(c.Listen, ",")
	for i, address := range addresses {
		addresses[i] = strings.TrimSpace(address)
	}
	return addresses
}

// localURL is where a client on the same machine finds the server.
func (c *serveCommand) localURL() string {
	scheme := "http://"
	if c.Access.TLSCert != "" {
		scheme = "https://"
	}
	return scheme + reachable(c.addresses()[0])
}

// listen opens all the addresses, or none.
func listen(ctx context.Context, addresses []string) ([]net.Listener, error) {
	var listeners []net.Listener
	for _, address := range addresses {
		if address == "" && len(addresses) > 1 { // It would mean any port of every interface.
			closeAll(listeners)
			return nil, fmt.Errorf("--listen has an empty address among its %d; remove the spare comma", len(addresses))
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			closeAll(listeners)
			return nil, fmt.Errorf("%w; stop what is using the address, or choose another with --listen HOST:PORT", err)
		}
		listeners = append(listeners, listener)
	}
	return listeners, nil
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		_ = listener.Close() // The HTTP server may have closed it already.
	}
}

// reachable turns a listening address such as 0.0.0.0:8081 into one that a local client can use.
func reachable(address string) string {
	host, port, err := net.SplitHostPort(address)
	everyInterface := host == "" || net.ParseIP(host).IsUnspecified()
	if err == nil && everyInterface {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}
