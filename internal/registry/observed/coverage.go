package observed

import "time"

// Coverage says how far the absence of a row can be trusted.
type Coverage struct {
	// Since is the time after which nothing that was noted is missing, apart from what
	// [Spec.MaxPerGroup] pushed out and what was still in memory at a crash. It is when the
	// table began, unless rows were dropped or there was a gap.
	Since time.Time `json:"since"`
	// Dropped counts the rows that were given up to stay within the bounds on memory and disk.
	Dropped int `json:"dropped,omitzero"`
}

// state is what a table stores about itself. Its times are in Unix microseconds.
type state struct {
	Began int64 `json:"began"`
	// Bytes is the cost of all rows.
	Bytes int  `json:"bytes"`
	Lost  loss `json:"lost"`
}

// loss sums up what a table lacks.
type loss struct {
	Rows int `json:"rows"`
	// Until is when the latest of it was noted.
	Until int64 `json:"until"`
}

func (l *loss) add(other loss) {
	l.Rows += other.Rows
	l.Until = max(l.Until, other.Until)
}

func (s state) coverage() Coverage {
	return Coverage{Since: time.UnixMicro(max(s.Began, s.Lost.Until)).UTC().Truncate(time.Millisecond), Dropped: s.Lost.Rows}
}

// stateAmong finds the table's state among some rows. Without one, the table begins at the given time.
func (t *Table[T]) stateAmong(rows []Row, began time.Time) (_ state, stored bool) {
	for _, row := range rows {
		if row.Key != t.stateKey() {
			continue
		}
		if found, err := decode[state](row); err == nil {
			return found, true
		}
	}
	return state{Began: began.UnixMicro()}, false
}
