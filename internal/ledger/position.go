package ledger

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Moment is a revision, with the time that tells it from the same revision of a ledger that has gone back.
type Moment struct {
	Revision uint64    `json:"revision"`
	Time     time.Time `json:"time"`
}

// Now returns the ledger's latest revision.
func (l *Ledger) Now(ctx context.Context) (Moment, error) {
	last, err := l.client.Last(ctx, l.stream, ">")
	return Moment{last.Sequence, last.Time.UTC()}, err
}

// Passed reports whether the ledger is known to have had a moment. It is not once that record has been written again.
func (l *Ledger) Passed(ctx context.Context, moment Moment) (bool, error) {
	if moment.Revision == 0 {
		return false, nil
	}
	record, err := l.client.At(ctx, l.stream, moment.Revision)
	return record.Time.Equal(moment.Time), err
}

// Landmark names an ended load without quoting its key.
type Landmark struct {
	Series     string `json:"series"`
	Generation int    `json:"generation"`
	ID         string `json:"id"`
	Revision   uint64 `json:"revision"`
}

// Landmark is for a load that has ended.
func (l Load) Landmark() Landmark {
	return Landmark{strings.TrimSuffix(l.Object.key("loads", ""), "."), l.Generation, l.ID, l.EndRevision}
}

// Holds reports whether the ledger has a load's ending, and so all that came before it.
func (l *Ledger) Holds(ctx context.Context, mark Landmark) (bool, error) {
	load, err := l.getLoad(ctx, mark.Series+"."+latest)
	if err == nil && load.Generation > mark.Generation {
		load, err = l.getLoad(ctx, mark.Series+"."+strconv.Itoa(mark.Generation))
	}
	return load.ID == mark.ID && load.EndRevision == mark.Revision, err
}
