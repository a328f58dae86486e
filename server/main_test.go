package server

import (
	"runtime/debug"
	"testing"
)

// These tests make much garbage on a small heap, so by default they would spend their time collecting.
func TestMain(m *testing.M) {
	debug.SetGCPercent(400)
	m.Run()
}
