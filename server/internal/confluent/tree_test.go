package confluent

import "testing"

func FuzzTrees(f *testing.F) {
	f.Add(`{"a":[{"name":"x"},1,"y"],"type":{"type":"int"}}`, `{"a":[],"type":"int"}`)
	f.Add("message A {\n  int32 a = 1;\n}", `[{`)
	f.Fuzz(func(t *testing.T, a, b string) {
		here, there := readTree(a), readTree(b)
		if d := here.against(readTree(a)); d.count != 0 {
			t.Errorf("a text differs from itself %v", d)
		}
		if there, back := here.against(there), there.against(here); there.count != back.count {
			t.Errorf("one way they differ %v, the other %v", there, back)
		}
	})
}
