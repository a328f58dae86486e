package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry/impact"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// Impact prints each subject that a change reaches with its users, and then what was not seen.
func Impact(out io.Writer, found impact.Impact) {
	for _, d := range found.Subjects {
		heading := fmt.Sprintf("%s, %s", d.Subject, versionList(d.Versions))
		switch {
		case d.Depth == 0 && found.Field != "":
			heading += ", with the field " + found.Field
		case d.Depth > 0 && d.Via == "":
			heading += ": refers to it through a subject that you may not read"
		case d.Depth > 0:
			heading += ": refers to " + string(d.Via)
		}
		fmt.Fprintln(out, terminal.Line(heading))
		printUsers(out, d.Users)
		for _, topic := range d.Topics {
			fmt.Fprintf(out, "  associated with the topic %s\n", terminal.Line(topic))
		}
		for _, format := range d.Tables {
			fmt.Fprintf(out, "  feeds a table in %s\n", terminal.Line(format))
		}
	}
	printUnseen(out, found.Unseen)
}

func versionList(numbers []int32) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = fmt.Sprint(number)
	}
	if len(texts) == 1 {
		return "version " + texts[0]
	}
	return "versions " + phrase.Clip(strings.Join(texts, ", "), 200)
}

// DeprecatedUse prints each deprecation with its users, and then what was not seen.
func DeprecatedUse(out io.Writer, uses []impact.DeprecatedUse) {
	var unseen []string
	for _, use := range uses {
		Deprecation(out, use.Deprecation)
		printUsers(out, use.Users)
		if use.Unchecked {
			fmt.Fprintln(out, "  may have users that were not seen, since its clients or topics were not looked at in full")
		}
		for _, sentence := range use.Unseen {
			if !slices.Contains(unseen, sentence) {
				unseen = append(unseen, sentence)
			}
		}
	}
	printUnseen(out, unseen)
}

func printUsers(out io.Writer, users []impact.User) {
	if len(users) == 0 {
		fmt.Fprintln(out, "  no known user")
	}
	for _, user := range users {
		fmt.Fprintf(out, "  used by %s\n", terminal.Line(user.String()))
	}
}

func printUnseen(out io.Writer, sentences []string) {
	for _, sentence := range sentences {
		fmt.Fprintf(out, "note: %s\n", terminal.Line(sentence))
	}
}
