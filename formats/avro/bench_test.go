package avro

import (
	"fmt"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// chain is a schema on top of references that each use the one before.
func chain(length int) compat.Source {
	imports := []string{record("T0")}
	for i := 1; i < length; i++ {
		imports = append(imports, record(fmt.Sprint("T", i), member("id", "long"), member("next", fmt.Sprint("T", i-1))))
	}
	return source(holder(fmt.Sprint("T", length-1)), imports...)
}

func eachSize(b *testing.B, run func(*testing.B, compat.Source)) {
	b.Helper()
	for _, c := range []struct {
		name string
		src  compat.Source
	}{
		{"20 fields", source(wideRecord(20))},
		{"2000 fields", source(wideRecord(2000))},
		{"20000 fields", source(wideRecord(20_000))},
		{"2000 branches", source(wideUnion(2000))},
		{"20000 branches", source(wideUnion(20_000))},
		{"50 references", chain(50)},
		{"500 references", chain(500)},
		{"shared 30 deep", source(sharedChain(30, "int"))},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			run(b, c.src)
		})
	}
}

// BenchmarkParse includes the stored text and the fingerprint.
func BenchmarkParse(b *testing.B) {
	eachSize(b, func(b *testing.B, src compat.Source) {
		for b.Loop() {
			if _, err := Format.Parse(b.Context(), src); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	eachSize(b, func(b *testing.B, src compat.Source) {
		old, newer := must(Format.Parse(b.Context(), src)), must(Format.Parse(b.Context(), src))
		for b.Loop() {
			if findings, err := newer.Compare(compat.Comparison{Old: old, Direction: compat.NewReadsOld}); err != nil || len(findings) > 0 {
				b.Fatal(findings, err)
			}
		}
	})
}

func BenchmarkExplainAndMend(b *testing.B) {
	h, newer := history(compat.Backward, mustParse(b, wideRecord(20))), mustParse(b, wideRecord(21))
	b.ReportAllocs()
	for b.Loop() {
		if must(compat.Explain(newer, h))[0].Example == nil || must(compat.Mend(b.Context(), newer, h)) == nil {
			b.Fatal("no example or no fix")
		}
	}
}
