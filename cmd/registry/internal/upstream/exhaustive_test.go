//go:build exhaustive

package upstream_test

// stride has TestTheThreeSourcesAgree judge every pair.
const stride = 1
