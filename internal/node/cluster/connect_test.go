package cluster

import (
	"errors"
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
