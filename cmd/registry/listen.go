package main

import (
	"context"
	"fmt"
	"net"
	"strings"
)

// addresses splits --listen.
func (c *serveCommand) addresses() []string { return splitAddresses(c.Listen) }

func splitAddresses(list string) []string {
	addresses := strings.Split(list, ",")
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

// listen opens the addresses of --listen and those of --glue-listen, or none.
func (c *serveCommand) listen(ctx context.Context) (own, glue []net.Listener, err error) {
	own, err = listen(ctx, "--listen", c.addresses())
	if err != nil || c.GlueListen == "" {
		return own, nil, err
	}
	glue, err = listen(ctx, "--glue-listen", splitAddresses(c.GlueListen))
	if err != nil {
		closeAll(own)
		return nil, nil, err
	}
	return own, glue, nil
}

// listen opens all the addresses of a flag, or none.
func listen(ctx context.Context, flag string, addresses []string) ([]net.Listener, error) {
	var listeners []net.Listener
	for _, address := range addresses {
		if address == "" && len(addresses) > 1 { // It would mean any port of every interface.
			closeAll(listeners)
			return nil, fmt.Errorf("%s has an empty address among its %d; remove the spare comma", flag, len(addresses))
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			closeAll(listeners)
			return nil, fmt.Errorf("%w; stop what is using the address, or choose another with %s HOST:PORT", err, flag)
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
