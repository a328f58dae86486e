// Package harness runs the registry binary for black-box tests.
//
// [Start] gives a test its own process on a free port and an empty data folder, and ends it with the
// test. [Run] runs any other command of the binary. [Tool], [Python] and [Node] find outside programs.
// The package imports only the standard library, so a test that uses it sees what a user sees.
//
// The binary is built from the checkout, with the race detector if the test has it, unless
// CONFORMANCE_BINARY names one. A process that crashes or reports a race fails its test.
//
// Go's test cache does not look beyond a module, so run the tests of a nested module with -count=1.
// Otherwise a pass can outlive a change to the product.
package harness
