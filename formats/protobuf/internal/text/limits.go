package text

import (
	"context"
	"strings"

	"golang.org/x/sync/semaphore"
)

// The limits on a text. protocompile has none, and takes memory by the token
// and by the level.
const (
	// maxDepth bounds the nesting of brackets of all kinds.
	maxDepth = 200
	// maxTokens is more than 4 MiB of ordinary fields make.
	maxTokens = 1_250_000
	// maxIndentation bounds the sum of all tokens' depths, and with it the
	// spaces in the stored text.
	maxIndentation = 16 << 20
)

// Measure counts the tokens of a text, and refuses one that passes a limit. It
// allocates nothing, so a refusal is quick and never waits for room.
func Measure(source string) (tokens int, err error) {
	l, depth, indentation, previous := newLexer(source), 0, 0, ""
	for {
		token, err := l.next()
		word := token.In(source)
		if err != nil || word == "" {
			return tokens, err
		}
		switch word[0] {
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			depth = max(0, depth-1)
		case '.':
			if previous == ")" {
				tokens += 2 * strings.Count(word, ".") // The parts of an option's name.
			}
		}
		tokens, indentation, previous = tokens+1, indentation+depth, word
		switch {
		case depth > maxDepth:
			return 0, token.Errorf("brackets nest deeper than the limit of %d levels", maxDepth)
		case tokens > maxTokens:
			return 0, token.Errorf("the text has more than the limit of %d words and symbols; split it into several files", maxTokens)
		case indentation > maxIndentation:
			return 0, token.Errorf("too much is nested too deeply: the stored text would pass the limit of %d indentations", maxIndentation)
		}
	}
}

// room bounds the tokens that the process parses at once, and so the memory
// that large texts take together.
var room = semaphore.NewWeighted(maxTokens)

// smallText is the number of tokens below which a text does not wait for room.
const smallText = 10_000

// Reserve waits until there is room to work on so many tokens.
func Reserve(ctx context.Context, tokens int) (release func(), err error) {
	if tokens < smallText {
		return func() {}, ctx.Err()
	}
	weight := int64(min(tokens, maxTokens))
	if err := room.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { room.Release(weight) }, nil
}
