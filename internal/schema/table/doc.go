// Package table derives Iceberg and Delta tables from a subject's versions,
// and judges whether a table can follow a new one.
//
// Each version's shape is expanded into an outline: a tree of columns without ids.
// A replay goes through the outlines in order. It numbers the columns and finds the
// changes between versions, which a [Format] accepts or refuses. Schemas are seen
// through [compat.Shaper], so all schema languages are treated alike, except in how
// they write a default for bytes.
//
// Ids are never stored. They are a function of the outlines and their order, so
// deleted versions stay in the replay, and a purge leaves its version's outline
// behind. It follows that a change to how outlines are built or how fields are
// matched renumbers the columns of users' tables.
//
// A [Live] table is one that exists, with ids of its own. [Compare] pairs its columns
// with a derived table's by the names that the subject's fields have had, and plans
// the Iceberg commit or the Delta statements that remove the [Drift].
package table
