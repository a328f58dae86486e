package protobuf_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// wide is one message whose last field has the given type.
func wide(fields int, last string) compat.Source {
	var body strings.Builder
	for i := 1; i < fields; i++ {
		fmt.Fprintf(&body, "  string field_%d = %d;\n", i, 20_000+i)
	}
	return compat.Source{Text: m3(body.String() + last + " last = 1;")}
}

// chain is a message that reaches the given type through so many references.
func chain(length int, last string) compat.Source {
	src := compat.Source{Text: m3(fmt.Sprintf("L%d next = 1;", length-1))}
	for i := range length {
		name := fmt.Sprint("L", i)
		src.Imports = append(src.Imports, compat.Import{Name: name + ".proto", Text: fmt.Sprintf("%smessage %s { %s next = 1; }", proto3, name, last)})
		last = name
	}
	return src
}

// diamond is a chain in which each message uses the next one twice.
func diamond(depth int, last string) compat.Source {
	src := chain(depth, last)
	for i := 1; i < depth; i++ {
		src.Imports[i].Text = strings.Replace(src.Imports[i].Text, "}", fmt.Sprintf("L%d again = 2; }", i-1), 1)
	}
	return src
}

// each runs a benchmark on each kind and size of schema, with the type that varies left open.
func each(b *testing.B, run func(b *testing.B, source func(last string) compat.Source)) {
	for _, c := range []struct {
		name  string
		make  func(int, string) compat.Source
		sizes []int
	}{{"fields", wide, []int{20, 2000, 20_000}}, {"chain", chain, []int{50, 500}}, {"shared", diamond, []int{30}}} {
		for _, size := range c.sizes {
			b.Run(fmt.Sprint(c.name, "=", size), func(b *testing.B) {
				b.ReportAllocs()
				run(b, func(last string) compat.Source { return c.make(size, last) })
			})
		}
	}
}

func BenchmarkParse(b *testing.B) {
	each(b, func(b *testing.B, source func(string) compat.Source) {
		src := source("int32")
		for b.Loop() {
			must(protobuf.Format.Parse(b.Context(), src))
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	each(b, func(b *testing.B, source func(string) compat.Source) {
		changed := must(protobuf.Format.Parse(b.Context(), source("int64")))
		c := compat.Comparison{Old: must(protobuf.Format.Parse(b.Context(), source("int32"))), Direction: compat.NewReadsOld}
		for b.Loop() {
			must(changed.Compare(c))
		}
	})
}

func BenchmarkExplainAndMend(b *testing.B) {
	each(b, func(b *testing.B, source func(string) compat.Source) {
		changed := must(protobuf.Format.Parse(b.Context(), source("string")))
		h := history(compat.Backward, must(protobuf.Format.Parse(b.Context(), source("int32"))))
		for b.Loop() {
			must(compat.Explain(changed, h))
			must(compat.Mend(b.Context(), changed, h))
		}
	})
}

// BenchmarkLargestTexts parses texts at the limit of 4 MiB or of tokens. B/op
// bounds the peak from above, and kept-B is what a cached schema holds beside its source.
func BenchmarkLargestTexts(b *testing.B) {
	for name, text := range map[string]string{
		"fields":   wide(125_000, "int32").Text,
		"dense":    m3(strings.Repeat("M a=1;", 249_000)),
		"messages": m3(strings.Repeat("message A{}", 311_000)),
		"list":     "option a=[" + strings.Repeat("1,", 624_000) + "1];",
		"ranges":   m3("reserved " + strings.Repeat("1,", 624_000) + "1;"),
		"options":  m3("M a=1[" + strings.Repeat("a=1,", 311_000) + "a=1];"),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var schema compat.Schema
			before := liveBytes()
			for b.Loop() {
				schema = parse(b, text)
			}
			b.ReportMetric(liveBytes()-before, "kept-B")
			runtime.KeepAlive(schema)
		})
	}
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
