// Package cluster tests several nodes on a real PostgreSQL, with real faults:
// killed and frozen processes, a proxy that cuts connections in mid-commit,
// and failovers to a streaming standby.
//
// The tests need the build tag "cluster". They wait for conditions, never for
// a time, so a slow machine makes them slower but does not fail them. The
// exception is the promise to leave a silent host within 10 seconds.
package cluster
