// Package impact joins all that is known about who depends on a subject: declared consumers,
// which are facts, and the traffic and the topics' scans, which are observations.
//
// [Evidence] puts that into the terms of a verdict, stops deletes, and answers who still uses
// something that is deprecated and what a change to a subject would reach.
//
// # Traps
//
// A write's function runs several times, and the keys of its checks must be the same in each
// run. So the clock and the observations are read once for each write, outside the single
// writer, and sentences give times as dates and never as "two hours ago".
//
// Whatever refuses for the sake of the clock or an observation marks its view as volatile.
package impact
