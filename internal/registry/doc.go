// Package registry holds the registry's rules: what a registration, a lookup, a
// delete or a setting does. It knows no HTTP and no bbolt, and is handed its
// formats.
//
// Every query is a method of a [View], which is one snapshot seen by one
// [Caller]. Every mutation is a method of a [Tx]. They compose: whatever one
// function does inside [Registry.Write] is committed whole or not at all, and
// the same function inside [Registry.DryRun] is a true rehearsal.
//
// A write's function runs at least twice, the last time while all other writes
// wait. So it must have no effect but on its Tx, and must do anything expensive
// through [Remember].
//
// Methods take a [Subject] whose alias has been followed, if the route follows
// aliases, and check the caller's permissions on it. Refusals carry an
// errcode.Code.
package registry
