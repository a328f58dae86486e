// Package cluster tests several nodes on a real PostgreSQL, with real faults:
// killed and frozen processes, and a proxy that cuts connections in mid-commit.
//
// The tests need the build tag "cluster". They wait for conditions, never for
// a time, so a slow machine makes them slower but does not fail them.
package cluster
