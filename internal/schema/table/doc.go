// Package table derives Iceberg and Delta tables from a subject's versions,
// and judges whether a table can follow a new one.
//
// Each version's shape unfolds into an outline: a tree of columns without ids.
// Replaying the outlines in order numbers the columns and yields the changes
// between versions, which a [Format] takes or refuses. Nothing here knows a
// schema language.
//
// Ids are never stored. They are a function of the outlines and their order, so
// deleted versions stay in the replay, and a purge leaves its version's outline
// behind. It follows that a change to how shapes unfold or fields are matched
// renumbers users' tables.
package table
