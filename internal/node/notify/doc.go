// Package notify sends events to the receivers of webhooks.
//
// Each webhook has a worker of its own, on the node that holds its lease. A worker only
// reads, so it delays no write and no other worker. It sends one message at a time, and
// repeats it until the receiver accepts it.
//
// Nothing is queued. Changes are read from the history, from a position that is kept as an
// observation. The other events come from a [Source], which lists all that is worth telling
// now, and the ids of those that were sent are observations too. So whatever is lost
// of the observations is sent again, and never skipped.
package notify
