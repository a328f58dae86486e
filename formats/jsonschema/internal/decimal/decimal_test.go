package decimal

import "testing"

func TestDivides(t *testing.T) {
	for _, c := range []struct {
		n, m string
		want bool
	}{
		{"0.1", "0.3", true}, {"0.3", "0.1", false}, {"2", "2.00", true}, {"-4", "6", false}, {"5", "0", true}, {"0", "5", false},
		{"1024", "1e999999999", true}, {"3", "1e999999999", false}, {"1e-999999999", "7", true}, {"1e999999999", "7", false},
	} {
		if got := Parse(c.n).Divides(Parse(c.m)); got != c.want {
			t.Errorf("%s divides %s: %v", c.n, c.m, got)
		}
	}
}

func TestInt32(t *testing.T) {
	for text, want := range map[string]int32{"7.9": 7, "-7.9": -7, "0.09": 0, "4294967295": -1, "1e10": 1410065408, "1e999999999": 0, "5e-999999999": 0} {
		if got := Parse(text).Int32(); got != want {
			t.Errorf("%s is cut to %d, want %d", text, got, want)
		}
	}
}

func TestRatRefusesHugeExponents(t *testing.T) {
	if Parse("1e999999").Rat() != nil || Parse("-12.50e-1").Rat().String() != "-5/4" {
		t.Error("wrong value")
	}
}
