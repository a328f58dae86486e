// Package browser drives the web page in Chromium, against the built binary.
//
// The steps are in topics/, for Playwright; the Go test starts the registries and
// runs them all through page.test.js. With SCREENSHOTS set to a folder, every view
// is also saved there, light, dark and narrow. firefox.test.js repeats the main
// flows in Firefox.
package browser
