package load

import (
	"context"
	"errors"
	"io"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema/digest"
)

var errUntold = errors.New("only the published rows can tell whether the file has grown")

// ancestry is the ledger.Lineage of a load, while its file is being read.
type ancestry struct {
	rows         digest.Rows
	firstSubject string
}

// traceAncestry must come before the file's first row.
func (a *attempt) traceAncestry() {
	traced := &ancestry{}
	switch {
	case a.followed.Lineage != nil:
		traced.firstSubject = a.followed.Lineage.FirstSubject
	case a.followed.Skipped == 0:
		traced.firstSubject = a.followed.Subject
	}
	// With no feed to refuse another unit, nothing else keeps a file's loads fit to share a schema.
	if a.feed.SchemaPerFile {
		traced.rows.AddUnits(a.rows.parser.Schema())
	}
	a.rows.ancestry = traced
}

// matchLineage compares the file's first rows with the digest of those that were published.
func (a *attempt) matchLineage(ctx context.Context) error {
	lineage := a.followed.Lineage
	if lineage == nil {
		return errUntold
	}
	count := a.followed.Skipped + a.followed.Report.Rows
	a.traceAncestry()
	for a.rows.taken < count {
		_, err := a.rows.take(count - a.rows.taken)
		if errors.Is(err, io.EOF) {
			return errDiffers
		}
		if err != nil {
			return err
		}
	}
	switch fresh := a.rows.ancestry.rows.Sum(); {
	case count == 0:
		return nil
	case fresh.Contradicts(digest.Sum{Values: lineage.Values, Types: lineage.Types}):
		return errDiffers
	case fresh.Values != lineage.Values:
		return errUntold
	}
	return a.checkStillStored(ctx, lineage)
}

// checkStillStored looks at both ends of the published rows: expiry takes the first, and a power cut the last.
func (a *attempt) checkStillStored(ctx context.Context, lineage *ledger.Lineage) error {
	stands, err := a.output.HasFirstRows(ctx, lineage.FirstSubject)
	if err != nil {
		return err
	}
	if !stands {
		return errDiffers
	}
	tail, err := a.output.Tail(ctx, a.followed.Subject)
	if err == nil && tail.End != wire.EndOK {
		return errUntold
	}
	return err
}

func (a *attempt) lineageToRecord() *ledger.Lineage {
	if a.rows == nil || a.rows.ancestry == nil || !a.rows.parser.Done() {
		return nil
	}
	first := a.rows.ancestry.firstSubject
	if a.load.Skipped == 0 {
		first = a.load.Subject
	}
	if first == "" { // an earlier attempt read the rows back
		return nil
	}
	sum := a.rows.ancestry.rows.Sum()
	return &ledger.Lineage{Values: sum.Values, Types: sum.Types, FirstSubject: first}
}
