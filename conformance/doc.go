// Package conformance holds black-box tests of the built registry binary.
//
// Nothing here imports the product. The tests of this folder need only Go; those that need real
// clients are in the nested module conformance/clients. README.md says how to run each suite.
package conformance
