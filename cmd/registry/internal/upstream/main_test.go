package upstream_test

import (
	"runtime/debug"
	"testing"
)

// These tests make much garbage on a small heap, so by default they would spend their time collecting.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	m.Run()
}
