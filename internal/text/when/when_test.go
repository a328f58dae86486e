package when

import (
	"testing"
	"time"
)

func TestDate(t *testing.T) {
	for text, want := range map[string]string{
		" 2030-06-30 ":                "2030-06-30",
		"2030-06-30t14:00:00.5+02:00": "2030-06-30T12:00:00Z",
		"2030-02-30":                  "",
		"0001-01-01":                  "",
		"9999-12-31T23:00:00-05:00":   "",
		"30.06.2030":                  "",
	} {
		if date, err := Date(text); Text(date) != want || (err != nil) != (want == "") {
			t.Errorf("Date(%q) = %v, %v; want %q", text, date, err, want)
		}
	}
}

func TestPeriod(t *testing.T) {
	for text, want := range map[string]time.Duration{"90D": 90 * day, "12h": 12 * time.Hour, "0d": 0, "-1h": 0, "999999d": 0, "30": 0} {
		if period, err := Period(text); period != want || (err != nil) != (want == 0) {
			t.Errorf("Period(%q) = %v, %v; want %v", text, period, err, want)
		}
	}
}

func FuzzDateReadsWhatTextPrints(f *testing.F) {
	f.Add("2030-06-30T12:00:00+02:00")
	f.Fuzz(func(t *testing.T, text string) {
		date, _ := Date(text)
		if again, err := Date(Text(date)); err != nil || !again.Equal(date) {
			t.Errorf("%q is %v, and printed and read again %v, %v", text, date, again, err)
		}
	})
}

func FuzzPeriod(f *testing.F) {
	for _, seed := range []string{"90d", " 12H", "0d", "-1h", "d", "", "999999999999d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if period, err := Period(text); (period > 0) != (err == nil) {
			t.Errorf("%q gives %v, %v", text, period, err)
		}
	})
}
