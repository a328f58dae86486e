// Package faults tests the built binary under crashes, failing disks, old files
// and absurd input, and measures it at its limits.
//
//	go test ./conformance/faults -run Kill -kills 200     the long run
//	go test ./conformance/faults -run Format -remake      new files of the current format
//	go test ./conformance/faults -run '^$' -bench . -benchtime 1x
//
// A kill leaves the page cache intact, so it says nothing about a power cut. The
// test of failed syncs shows instead that no answer comes before its sync.
package faults
