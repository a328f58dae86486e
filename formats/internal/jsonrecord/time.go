package jsonrecord

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	leadingYear    = regexp.MustCompile(`^(-?\d{4,9})-`)
	secondFraction = regexp.MustCompile(`[.,](\d+)`)
)

// Time reads a date or a time in a layout of package time, and fails if it has more than the
// given digits after the second. Unlike [time.Parse] it takes years of up to nine digits,
// since the largest timestamp is a common way to say "never".
func Time(text, layout string, digits int) (time.Time, error) {
	// The calendar repeats every 400 years, so a year is parsed as its twin near 2000.
	const cycle = 400
	near, shift := text, 0
	if match := leadingYear.FindStringSubmatch(text); match != nil {
		year, _ := strconv.Atoi(match[1])
		twin := 2000 + year%cycle
		near = strconv.Itoa(twin) + text[len(match[1]):]
		shift = year - twin
	}
	instant, err := time.Parse(layout, near)
	if err != nil {
		example := time.Date(2026, time.March, 31, 9, 30, 0, 0, time.UTC).Format(layout)
		return time.Time{}, fmt.Errorf("%.60q is not a valid date or time such as %q", text, example)
	}
	if match := secondFraction.FindStringSubmatch(text); match != nil && len(strings.TrimRight(match[1], "0")) > digits {
		return time.Time{}, fmt.Errorf("%.60q has more than %d digits after the second", text, digits)
	}
	return instant.UTC().AddDate(shift, 0, 0), nil
}
