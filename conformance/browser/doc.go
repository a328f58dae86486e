// Package browser drives the web page in Chromium, against the built binary.
//
// The steps are in page.test.js, for Playwright; the Go test starts the
// registries and runs it. With SCREENSHOTS set to a folder, every view is also
// saved there, light, dark and narrow.
package browser
