// Package render formats what the commands print: for a terminal, for a pull request,
// as annotations for GitHub Actions, and as JSON.
//
// Reports, plans and histories are full of users' text, so every function here escapes
// it for the place that it is printed in.
package render
