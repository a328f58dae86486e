package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Search prints each version that was found with its matches, and then the totals.
func Search(out io.Writer, found catalog.SearchPage) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, hit := range found.Hits {
		heading := fmt.Sprintf("%s version %d", terminal.Line(hit.Subject), hit.Version)
		if hit.Deleted {
			heading += " (soft-deleted)"
		}
		fmt.Fprintln(table, heading)
		for _, match := range hit.Matches {
			cells := []string{cmp.Or(match.Path, "(root)"), match.Type}
			if notes := matchNotes(match); notes != "" {
				cells = append(cells, notes)
			}
			for i, cell := range cells {
				cells[i] = strings.ReplaceAll(terminal.Line(cell), "\t", " ")
			}
			fmt.Fprintln(table, "  "+strings.Join(cells, "\t"))
		}
	}
	fmt.Fprintln(table, searchTotals(found))
	return table.Flush()
}

func matchNotes(match catalog.Match) string {
	var notes []string
	if len(match.Tags) > 0 {
		notes = append(notes, "tagged "+strings.Join(match.Tags, ", "))
	}
	if match.Imported {
		notes = append(notes, "from "+cmp.Or(match.Record, "a reference"))
	}
	if match.Unresolved {
		notes = append(notes, "a metadata path for which no field was found")
	}
	return strings.Join(notes, "; ")
}

func searchTotals(found catalog.SearchPage) string {
	totals := "Found " + phrase.Count(len(found.Hits), "version")
	if found.Count > 0 {
		totals = "Found " + phrase.Count(found.Count, "place") + " in " + phrase.Count(len(found.Hits), "version")
	}
	if found.Searched > 0 {
		totals += fmt.Sprintf(", of %d searched", found.Searched)
	}
	return totals + "."
}

// SearchCSV prints a row for each match, and one for each version that was found by its subject or id alone.
func SearchCSV(out io.Writer, found catalog.SearchPage) error {
	rows := [][]string{{"subject", "version", "id", "format", "deleted", "path", "field", "type", "tags", "record", "source"}}
	for _, hit := range found.Hits {
		matches := hit.Matches
		if len(matches) == 0 {
			matches = []catalog.Match{{}}
		}
		for _, match := range matches {
			rows = append(rows, []string{
				textCell(hit.Subject), fmt.Sprint(hit.Version), fmt.Sprint(hit.ID), textCell(hit.Type), strconv.FormatBool(hit.Deleted),
				textCell(match.Path), textCell(match.Field), textCell(match.Type), textCell(strings.Join(match.Tags, ", ")),
				textCell(match.Record), source(hit, match),
			})
		}
	}
	if !isSaved(out) {
		for _, row := range rows {
			for i, cell := range row {
				row[i] = terminal.Line(cell)
			}
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// source says where the match of a row is written.
func source(hit catalog.Hit, match catalog.Match) string {
	switch {
	case len(hit.Matches) == 0:
		return "subject"
	case match.Unresolved:
		return "metadata"
	case match.Imported:
		return "reference"
	default:
		return "schema"
	}
}

// notText matches what a spreadsheet would take for a formula, a number or a date. It also
// matches a leading apostrophe, so that a program can always strip one.
var notText = regexp.MustCompile(`^[\s\pZ\pC]*[-=+@＝＋－＠]|^['\t\r\n]|^[ .]*\d[-+\d .,:/%eE]*$`)

// textCell puts an apostrophe before a user's text that would not stay text in a spreadsheet.
func textCell(text string) string {
	if notText.MatchString(text) {
		return "'" + text
	}
	return text
}
