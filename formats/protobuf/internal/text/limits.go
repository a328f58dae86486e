package text

import (
	"context"
	"strings"

	"golang.org/x/sync/semaphore"
)

// The limits on a text. protocompile has none of its own, and its memory grows with the number
// of tokens and with their nesting.
const (
	// maxDepth bounds the nesting of brackets of all kinds.
	maxDepth = 200
	// maxTokens bounds the tokens of a text. 4 MiB of ordinary fields stay below it.
	maxTokens = 1_250_000
	// maxIndentation bounds the sum of all tokens' depths, and with it the
	// spaces in the stored text.
	maxIndentation = 16 << 20
)

// Measure counts the tokens of a text, and refuses a text that exceeds a limit. It allocates
// nothing, so it can run before [Reserve] and refuse without waiting.
func Measure(source string) (tokens int, err error) {
	l := newLexer(source)
	var depth, indentation int
	var previous string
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
		tokens++
		indentation += depth
		previous = word
		switch {
		case depth > maxDepth:
			return 0, token.Errorf("brackets nest deeper than the limit of %d levels", maxDepth)
		case tokens > maxTokens:
			return 0, token.Errorf(
				"the text has more than the limit of %d words and symbols; split it into several files", maxTokens)
		case indentation > maxIndentation:
			return 0, token.Errorf(
				"too much is nested too deeply: the stored text would pass the limit of %d indentations", maxIndentation)
		}
	}
}

// tokensInUse bounds the tokens that the whole process parses at once, and with them the
// memory that concurrent large texts take.
var tokensInUse = semaphore.NewWeighted(maxTokens)

// smallText is the number of tokens below which a text is parsed without waiting.
const smallText = 10_000

// Reserve waits until the process can afford to parse that many more tokens. The caller must
// call release when it is done.
func Reserve(ctx context.Context, tokens int) (release func(), err error) {
	if tokens < smallText {
		return func() {}, ctx.Err()
	}
	weight := int64(min(tokens, maxTokens))
	if err := tokensInUse.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { tokensInUse.Release(weight) }, nil
}
