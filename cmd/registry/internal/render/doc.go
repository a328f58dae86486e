// Package render shows reports, plans and diffs to people: on a terminal, in a
// pull request, and as annotations for GitHub Actions.
//
// They are full of users' text, which each rendering makes safe for its medium.
package render
