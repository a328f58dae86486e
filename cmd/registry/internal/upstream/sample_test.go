//go:build !exhaustive

package upstream_test

// stride has TestTheThreeSourcesAgree judge every fifth pair. It must share no factor with
// the number of variants, or some would never be used.
const stride = 5
