package cluster

import (
	"errors"
	"maps"
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for url, password := range map[string]string{
		"postgres://app:hunter2@db/registry":                           "hunter2",
		" postgresql://app:hunter2@db:5433/registry\r\n":               "hunter2",
		"postgres://app:hun%2Fter%402@db/registry":                     "hun/ter@2",
		"postgres://app@db,standby/registry?password=hunter2":          "hunter2",
		"postgres://app:hunter2@db/registry?sslmode=require&options=-": "hunter2",
	} {
		config, err := parseURL(url)
		if err != nil || config.ConnConfig.Password != password || config.ConnConfig.Host != "db" || config.ConnConfig.Database != "registry" {
			t.Errorf("%q is not read as the database registry on db: %v", url, err)
		}
	}
	for _, url := range []string{
		"db", "mysql://app:hunter2@db/registry", "host=db password=hunter2",
		"postgres://app:12/hunter2@db/registry", "postgres://app:12?hunter2@db/registry", "postgres://app:a@hunter2@db/registry",
		"postgres://app:hunter2%zz@db/registry", "postgres://app:hunter2@db:port/registry", "postgres://app:hunter2@db/registry?sslmode=maybe",
	} {
		if _, err := parseURL(url); !errors.Is(err, errBadURL) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q gives %v, want a refusal that does not quote it", url, err)
		}
	}
}

func TestOptionsOfLibpqDoNotReachTheServer(t *testing.T) {
	config, err := parseURL("postgres://db/registry?keepalives=1&keepalives_idle=30&gssencmode=disable&sslcrl=" +
		"&ssl_min_protocol_version=TLSv1.2&fallback_application_name=eu&search_path=apps")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"application_name": "eu", "search_path": "apps"}
	if got := config.ConnConfig.RuntimeParams; !maps.Equal(got, want) {
		t.Errorf("the server would get %v, want %v", got, want)
	}
}

func TestAnOptionThatCannotBeHonouredIsNamed(t *testing.T) {
	for name, value := range map[string]string{
		"gssencmode": "require", "sslcrl": "revoked.pem", "ssl_min_protocol_version": "TLSv1.3", "oauth_client_secret": "hunter2",
	} {
		_, err := parseURL("postgres://db/registry?" + name + "=" + value)
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), value) {
			t.Errorf("%s=%s gives %v, want a refusal with the option's name and without its value", name, value, err)
		}
	}
}
