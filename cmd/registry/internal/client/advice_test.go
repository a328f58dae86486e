package client

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// httpAdvice matches a request, one of our routes or headers, or a query parameter.
var httpAdvice = regexp.MustCompile(`(GET|PUT|POST|DELETE) /|/ext/v1|/health/|\?[a-zA-Z]+=|the X-Registry-[A-Za-z-]+ header`)

func TestEveryRemedyIsRewordedForCommands(t *testing.T) {
	for remedy := errcode.Remedy(1); remedy <= errcode.LastRemedy; remedy++ {
		sent := api.Message(remedy.For(errcode.Conflict.Errorf("The cause.")))
		shown := new(Client).reword(errcode.Error{Code: errcode.Conflict, Message: sent}).Error()
		if !httpAdvice.MatchString(sent) || advice[remedy] == "" || shown != "The cause. "+advice[remedy] {
			t.Errorf("remedy %d is sent as %q and shown as %q", remedy, sent, shown)
		}
	}
}

// Any sentence of the rules or of the commands can reach a terminal. One that needs to
// advise a request names an [errcode.Remedy] instead.
func TestNoMessageOfACommandMentionsARouteOrParameter(t *testing.T) {
	module := os.DirFS("../../../..")
	sentences := 0
	for _, dir := range []string{"cmd", "internal/model", "internal/registry", "internal/schema", "server/internal/ext"} {
		err := fs.WalkDir(module, dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(module, path)
			for _, sentence := range sentencesIn(source) {
				sentences++
				isHelpOfMetric := path == "server/internal/ext/metrics.go"
				if httpAdvice.MatchString(sentence) && !isHelpOfMetric {
					t.Errorf("%s: %s", path, sentence)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if sentences == 0 {
		t.Error("no message was found")
	}
}

// sentencesIn lists the string literals of a Go file that have several words, as no path has.
func sentencesIn(source []byte) []string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var sentences []string
	for {
		_, kind, literal := tokens.Scan()
		if kind == token.EOF {
			return sentences
		}
		if kind == token.STRING && strings.Contains(literal, " ") {
			sentences = append(sentences, literal)
		}
	}
}
