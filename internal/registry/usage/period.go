package usage

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParsePeriod reads a positive length of time: whole days as in "90d", or what [time.ParseDuration] takes.
func ParsePeriod(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	plain := strings.ToLower(strings.TrimSpace(text))
	period, err := time.ParseDuration(plain)
	if number, inDays := strings.CutSuffix(plain, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 64)
		period = time.Duration(min(days, uint64(math.MaxInt64/day))) * day
	}
	if err != nil || period <= 0 {
		return 0, fmt.Errorf("%.80q is not a period; write it like 90d, 12h or 30m", text)
	}
	return period, nil
}
