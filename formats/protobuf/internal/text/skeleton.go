package text

import (
	"strings"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// keywords holds the words that the skeleton keeps, because the grammar depends on them.
var keywords = map[string]bool{
	"syntax": true, "edition": true, "package": true, "import": true, "public": true, "weak": true, "option": true,
	"message": true, "enum": true, "oneof": true, "group": true, "extend": true, "extensions": true, "reserved": true,
	"to": true, "max": true, "optional": true, "required": true, "repeated": true,
	"service": true, "rpc": true, "stream": true, "returns": true,
}

// block is what an open bracket holds.
type block uint8

const (
	statements   block = iota // The body of an enum, a service and the like.
	declarations              // The body of a message.
	members                   // The body of a oneof or a group, where a stray semicolon is refused.
	values                    // An option list, or a part of an option's name or value.
)

// skeleton is a text reduced to its grammar: keywords and punctuation stay,
// and each other token becomes x, 1 or "". That is what protocompile parses,
// so words, numbers and strings keep Confluent's reading where protoc's differs.
type skeleton struct {
	lexer
	// text has one space after each token, and tokens their places in the source.
	text   []byte
	tokens []tree.Place
	// maps holds the places of K and V in each map<K, V>, by token index. In the skeleton the
	// whole map type is a single x.
	maps map[int][2]tree.Place

	// open is the stack of brackets that are not closed yet.
	open []block
	// lists holds the depths of the open lists that are a whole option value.
	lists []int
	// first indexes the first token of the statement being read.
	first int

	abridged abridged
}

// newSkeleton is the empty skeleton of a source. size is the number of tokens, for preallocating.
func newSkeleton(source string, size int) *skeleton {
	return &skeleton{
		lexer:  newLexer(source),
		text:   make([]byte, 0, 3*size),
		tokens: make([]tree.Place, 0, size+size/16+8),
		maps:   map[int][2]tree.Place{},
	}
}

// scan reduces the source to its skeleton.
func (s *skeleton) scan() error {
	for {
		token, err := s.next()
		if err != nil {
			return err
		}
		if token.Start == token.End {
			s.tokens = append(s.tokens, token)
			return nil
		}
		if err := s.add(token); err != nil {
			return err
		}
	}
}

// emit appends words to the skeleton, all of which stand for the same source token.
func (s *skeleton) emit(token tree.Place, words ...string) {
	for _, word := range words {
		s.text = append(s.text, word...)
		s.text = append(s.text, ' ')
		s.tokens = append(s.tokens, token)
	}
}

// word is the source text of a token, or empty if there is no such token.
func (s *skeleton) word(index int) string {
	if index < 0 || index >= len(s.tokens) {
		return ""
	}
	return s.tokens[index].In(s.source)
}

// previous is the source text of the last token that was emitted.
func (s *skeleton) previous() string { return s.word(len(s.tokens) - 1) }

// inside reports whether the innermost open bracket is of that kind.
func (s *skeleton) inside(b block) bool { return len(s.open) > 0 && s.open[len(s.open)-1] == b }

// add translates one source token into the skeleton.
func (s *skeleton) add(token tree.Place) error {
	switch word := token.In(s.source); {
	case isQuoted(word) && s.word(s.first) == "reserved":
		// Confluent lets a reserved statement mix names and numbers and protoc does not,
		// so a name is passed off as a number.
		s.emit(token, "1")
	case isQuoted(word):
		s.emit(token, `""`)
	case isWordByte(word[0]):
		s.addWord(token, word)
	case word == "<" && s.previous() == "map" && !s.inside(values):
		return s.addMap()
	case word == "<":
		return token.Errorf("< can only follow the word map; write an option's message value in { }")
	case word == ";":
		return s.addSemicolon(token)
	case word == "{" || word == "[" || word == "(":
		s.push(token, word)
	case word == "}" || word == "]" || word == ")":
		s.pop(token, word)
	default:
		s.emit(token, word)
	}
	return nil
}

// addWord keeps a keyword, and replaces an integer with 1 and a name with x.
func (s *skeleton) addWord(token tree.Place, word string) {
	_, _, integer := integerDigits(word)
	switch {
	case integer:
		s.emit(token, "1")
	case keywords[word]:
		s.emit(token, word)
	case word[0] == '.' && s.previous() == ")":
		s.addPath(token, word)
	default:
		s.emit(token, "x")
	}
}

// addPath splits the path after a custom option's name, such as ".a.b" in (x).a.b, which the
// lexer reads as one word.
func (s *skeleton) addPath(token tree.Place, word string) {
	for _, part := range strings.SplitN(word[1:], ".", maxDepth+1) {
		token.End = token.Start + 1
		s.emit(token, ".")
		token.Start, token.End = token.End, token.End+int32(len(part))
		if part != "" {
			s.emit(token, "x")
		}
		token.Start = token.End
	}
}

// addMap reads the rest of map<K, V> into the token of the word map, since
// Confluent allows a map wherever a field's type can stand.
func (s *skeleton) addMap() error {
	// The four tokens are the key type, a comma, the value type and the closing bracket.
	var parts [4]tree.Place
	for i, want := range [...]string{"", ",", "", ">"} {
		var err error
		if parts[i], err = s.next(); err != nil {
			return err
		}
		got := parts[i].In(s.source)
		wantsType := want == ""
		matches := got == want
		if wantsType {
			matches = IsWord(got)
		}
		if !matches {
			return parts[i].Errorf("a map is written map<KeyType, ValueType>, and its value cannot be another map")
		}
	}
	last := len(s.tokens) - 1
	s.tokens[last].End = parts[3].End
	s.maps[last] = [2]tree.Place{parts[0], parts[2]}
	return nil
}

// addSemicolon ends a statement. A semicolon that ends none is dropped, except in a oneof or a
// group, where Confluent refuses it.
func (s *skeleton) addSemicolon(token tree.Place) error {
	switch {
	case s.inside(values):
		s.emit(token, ";")
	case s.first < len(s.tokens):
		s.emit(token, ";")
		s.abridge()
		s.first = len(s.tokens)
	case s.inside(members):
		return token.Errorf("a oneof or a group cannot hold a stray semicolon; remove it")
	}
	return nil
}

// push opens a bracket, and works out from the tokens before it what the bracket holds.
func (s *skeleton) push(token tree.Place, bracket string) {
	kind := values
	assigned := s.previous() == "="
	if bracket == "[" && assigned {
		// protoc knows lists only inside a literal, so this one gets one around it.
		s.emit(token, "{", "x", ":")
		s.lists = append(s.lists, len(s.open))
	}
	if bracket == "{" && !assigned && !s.inside(values) {
		kind = statements
		opensOneof := s.word(s.first) == "oneof"
		opensGroup := s.word(len(s.tokens)-4) == "group" && s.word(len(s.tokens)-2) == "=" // group Name = 1 {
		opensMessage := s.word(s.first) == "message" && len(s.tokens)-s.first == 2
		switch {
		case opensOneof || opensGroup:
			kind = members
		case opensMessage:
			kind = declarations
		}
		s.first = len(s.tokens) + 1
	}
	s.emit(token, bracket)
	s.open = append(s.open, kind)
}

// pop closes a bracket, and also the literal that push may have put around a list.
func (s *skeleton) pop(token tree.Place, bracket string) {
	s.emit(token, bracket)
	if !s.inside(values) {
		s.first = len(s.tokens)
	}
	s.open = s.open[:max(0, len(s.open)-1)]
	if last := len(s.lists) - 1; last >= 0 && s.lists[last] == len(s.open) {
		s.lists = s.lists[:last]
		s.emit(token, "}")
	}
}
