package notify

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

const (
	// slackLineBytes keeps one line within a section, even if all of it has to be escaped.
	slackLineBytes = 500
	// slackSectionBytes leaves room for a last line below Slack's limit of 3,000 characters.
	slackSectionBytes = 2900
)

// slackMessage is the body that Slack's incoming webhooks take. Users' text stands only
// in plain_text objects, in which Slack formats nothing, links nothing and mentions nobody.
type slackMessage struct {
	// Text is shown in notifications. Slack does format it, so it has only our own words.
	Text   string       `json:"text"`
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slackMessageOf(e event) slackMessage {
	lines := e.Data.lines()
	var text strings.Builder
	for i, line := range lines {
		// A line break in a user's text would let it pass for a line of ours.
		line = slackEscaper.Replace(shorten(terminal.Line(line), slackLineBytes))
		if i > 0 {
			line = "\n• " + line
		}
		if text.Len()+len(line) > slackSectionBytes {
			fmt.Fprintf(&text, "\n%d more lines are left out.", len(lines)-i)
			break
		}
		text.WriteString(line)
	}
	return slackMessage{
		Text:   "Schema registry: " + string(e.Type),
		Blocks: []slackBlock{{Type: "section", Text: slackText{Type: "plain_text", Text: text.String()}}},
	}
}
