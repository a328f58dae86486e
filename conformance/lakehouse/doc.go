// Package lakehouse gives the tables that the built binary derives to real table
// libraries. Its tests need the build tag lakehouse.
//
// The libraries take more than their formats allow, so they can show that a
// legal change applies, but not that a refusal is right.
package lakehouse
