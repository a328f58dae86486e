package transport

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestBrowsersNeedAnAllowedHost(t *testing.T) {
	const browser = "User-Agent: Mozilla/5.0 (X11; Linux x86_64)"
	for _, test := range []struct {
		url, header string
		allowed     []string
		// public is set if the connection arrives on an address beyond loopback.
		public  bool
		refused bool
	}{
		{url: "http://page.test:8081", header: browser, refused: true},
		{url: "http://page.test:8081", header: "Origin: http://page.test:8081", refused: true},
		{url: "http://page.test", header: "Sec-Fetch-Site: same-origin", refused: true},
		{url: "http://localhost.page.test", header: browser, refused: true},
		{url: "http://127.0.0.1.page.test", header: browser, refused: true},
		{url: "http://page.test", header: browser, allowed: []string{"registry.test"}, refused: true},
		{url: "http://page.test", header: browser, allowed: []string{"registry.test"}, public: true, refused: true},

		{url: "http://LOCALHOST.:8081", header: browser},
		{url: "http://registry.localhost", header: browser},
		{url: "http://127.0.0.1:8081", header: browser},
		{url: "http://[::1]:8081", header: browser},
		{url: "https://page.test", header: browser},
		{url: "http://page.test", header: browser, public: true},
		{url: "http://registry.test:80", header: browser, allowed: []string{"a", " Registry.test:8081"}},
		{url: "http://page.test", header: browser, allowed: []string{"*"}},
		{url: "http://schema-registry:8081", header: "User-Agent: Java/21"},
		{url: "http://schema-registry:8081", header: "Sec-Fetch-Mode: cors"},
		{url: "http://schema-registry:8081", header: "User-Agent: Mozilla/5.0 (Windows NT 10.0) PowerShell/7.4.0"},
	} {
		allowed, err := parseHosts(test.allowed)
		if err != nil {
			t.Fatal(err)
		}
		local := &net.TCPAddr{IP: net.IPv6loopback}
		if test.public {
			local.IP = net.ParseIP("192.0.2.1")
		}
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, local)
		request := httptest.NewRequestWithContext(ctx, http.MethodGet, test.url, nil)
		name, value, _ := strings.Cut(test.header, ": ")
		request.Header.Set(name, value)
		request.Header.Set("X-Forwarded-Host", "localhost")
		if err := allowed.check(request); (err != nil) != test.refused {
			t.Errorf("%+v gives %v", test, err)
		}
	}
}

func TestAnAllowedHostIsAName(t *testing.T) {
	for _, host := range []string{"", "https://registry.test", "registry.test/ui", "*.test", "a b"} {
		if _, err := parseHosts([]string{host}); err == nil {
			t.Errorf("%q is taken", host)
		}
	}
}
