// Package usage knows which clients have asked for which versions.
//
// The server calls [Tracker.Mark] for each answer about a version. The marks are summed up
// in two tables of observations. One has a row for each version, and decides whether it is
// in use. The other has a row for each of its clients, so a flood of clients can push
// names out, but cannot make a version look unused.
//
// A client's first request for a version is stored at the next flush, and its repeats take
// turns. A node's own answers include those that wait. Another node's can be [MaxLag] behind.
//
// Rules ask [Tracker.Of]. Clients cache schemas, so an answer is evidence and never
// proof: word it with the time since which usage was watched.
package usage
