package client

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestARedirectKeepsTheMethodAndTheCredentialsAtHome(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		name      string
		method    string
		status    int
		elsewhere bool
		login     Options
		// arrives is the method, body and login that the redirect's target sees.
		arrives string
	}{
		{name: "a write after 301", method: "POST", status: 301, arrives: refused},
		{name: "a write after 302", method: "PUT", status: 302, elsewhere: true, arrives: refused},
		{name: "a delete after 303", method: "DELETE", status: 303, arrives: refused},
		{name: "a write after 307", method: "POST", status: 307, login: Options{Token: "t"}, arrives: "POST {} Bearer t"},
		{name: "a write without a login, elsewhere", method: "POST", status: 308, elsewhere: true, arrives: "POST {} "},
		{name: "a read without a login, elsewhere", method: "GET", status: 301, elsewhere: true, arrives: "GET  "},
		{name: "a token, elsewhere", method: "GET", status: 302, elsewhere: true, login: Options{Token: "t"}, arrives: refused},
		{name: "a password, elsewhere", method: "PUT", status: 307, elsewhere: true, login: Options{User: "u"}, arrives: refused},
	} {
		t.Run(c.name, func(t *testing.T) {
			arrived := ""
			location := "/moved?secret=hush"
			handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/moved" {
					http.Redirect(w, r, location, c.status)
					return
				}
				body, _ := io.ReadAll(r.Body)
				arrived = fmt.Sprintf("%s %s %s", r.Method, body, r.Header.Get("Authorization"))
			})
			front, other := httptest.NewServer(handler), httptest.NewServer(handler)
			defer front.Close()
			defer other.Close()
			if c.elsewhere {
				location = other.URL + location
			}
			c.login.URL = front.URL
			client, err := New(c.login)
			if err != nil {
				t.Fatal(err)
			}
			var body []byte
			if c.method != http.MethodGet {
				body = []byte("{}")
			}
			response, err := client.Open(t.Context(), c.method, "/subjects", body)
			if err == nil {
				response.Body.Close()
			}
			if arrived != c.arrives {
				t.Errorf("%q arrived, want %q", arrived, c.arrives)
			}
			message := fmt.Sprint(err)
			if named := strings.Contains(message, "redirect to"); named != (c.arrives == refused) || strings.Contains(message, "hush") {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestOnlyAnUpgradeToHTTPSMayChangeTheAddressOfALogin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"http://sr.example", "https://SR.example"}:     true,
		{"https://sr.example", "http://sr.example"}:     false,
		{"https://sr.example", "https://eu.sr.example"}: false,
		{"http://sr.example", "https://other.example"}:  false,
	} {
		from, _ := url.Parse(pair[0])
		to, _ := url.Parse(pair[1])
		if sameServer(from, to) != want {
			t.Errorf("sameServer(%s, %s) is not %t", from, to, want)
		}
	}
}
