package cluster

import (
	"fmt"
	"testing"
)

func TestEachHostComesFirstInTurnAndTriesTLSFirst(t *testing.T) {
	for n, want := range []string{
		"a:1 true, a:1 false, a:2 true, a:2 false, b:2 true, b:2 false",
		"a:2 true, a:2 false, b:2 true, b:2 false, a:1 true, a:1 false",
		"b:2 true, b:2 false, a:1 true, a:1 false, a:2 true, a:2 false",
		"a:1 true, a:1 false, a:2 true, a:2 false, b:2 true, b:2 false",
	} {
		pool, err := parseURL("postgres://a:1,a:2,b:2/registry?sslmode=prefer")
		if err != nil {
			t.Fatal(err)
		}
		config := &pool.ConnConfig.Config
		rotateHosts(config, n)
		got := fmt.Sprintf("%s:%d %t", config.Host, config.Port, config.TLSConfig != nil)
		for _, next := range config.Fallbacks {
			got += fmt.Sprintf(", %s:%d %t", next.Host, next.Port, next.TLSConfig != nil)
		}
		if got != want {
			t.Errorf("after %d timeouts the order is %s, want %s", n, got, want)
		}
	}
}
