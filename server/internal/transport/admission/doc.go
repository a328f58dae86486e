// Package admission bounds what all requests together may take: the memory of
// their bodies and of the work on them, the processors for optional work, and the
// rate of each client.
//
// A body costs twice. While it arrives it takes its own size, for as long as
// its sender likes; once decoded and parsed it can take a hundred times that,
// for as long as we do. [Bodies] keeps the two apart, so that a slow sender holds
// only the bytes that it has sent and never a turn to be worked on.
//
// An answer takes memory for as long as its reader likes, which [Answers] bounds.
package admission
