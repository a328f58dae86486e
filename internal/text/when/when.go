// Package when reads and prints the dates and periods that people write.
package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Date reads a day such as 2030-06-30, which stands for its start in UTC, or an RFC 3339 time.
// It drops fractions of a second, and gives the zero time for an empty text.
func Date(text string) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		date, err := time.Parse(layout, text)
		if err == nil && date.Unix() > 0 && date.UTC().Year() <= 9999 {
			return date.UTC().Truncate(time.Second), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.80q is not a date; write it like 2030-06-30 or 2030-06-30T12:00:00Z", text)
}

// Period reads a length of time above zero: whole days such as 90d, or a duration such as 12h.
func Period(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	period, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		period = time.Duration(days) * day
	}
	if err != nil || period <= 0 {
		return 0, fmt.Errorf("%.80q is not a period; write it like 90d, 12h or 30m", text)
	}
	return period, nil
}

// Text prints a time as [Date] reads it, to the second and as short as it can. The zero time is empty.
func Text(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case t.Truncate(day).Equal(t):
		return t.UTC().Format(time.DateOnly)
	default:
		return t.UTC().Format(time.RFC3339)
	}
}
