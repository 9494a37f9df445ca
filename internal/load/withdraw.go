package load

import (
	"context"
	"time"

	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/sink"
)

// withdraw takes a key's rows out of the job's feed, by a load with none that replaces them. The last load must have ended.
func (j *job) withdraw(ctx context.Context, s situation, reason string) error {
	if s.successor != nil {
		// Each of two workers that withdraw the key from each other's feed first
		// rewrites the record that the other claims by compare-and-set, so at most one succeeds.
		if _, err := j.ledger.Update(ctx, s.successor.last); err != nil {
			return err
		}
	}
	return j.startWithdrawal(ctx, s.last, ledger.Load{Withdrawn: reason, Follows: s.last.LastOK(), Forgotten: s.last.Forgotten})
}

func (j *job) startWithdrawal(ctx context.Context, last, next ledger.Load) error {
	current, err := j.feed.history.Current(ctx, time.Now())
	if err != nil {
		return err
	}
	next = j.identify(next)
	next.EarlierReplay = last.LastReplay()
	next.SchemaVersion = current.Number
	load, err := j.ledger.Start(ctx, last, next.ClaimedBy(j.turn(newID())))
	if err != nil {
		return err
	}
	return j.finishWithdrawal(ctx, load)
}

// finishWithdrawal needs no claim, since every worker would store the same one message.
func (j *job) finishWithdrawal(ctx context.Context, load ledger.Load) error {
	feed, err := j.feed.history.Version(ctx, load.SchemaVersion)
	if err != nil {
		return err
	}
	noRows := array.NewRecord(feed.Columns.Arrow(), nil, 0)
	summary := wire.Report{Notices: []string{"withdrawn: " + load.Withdrawn}, NoticeLevels: []wire.Level{wire.Info}}
	end, err := j.chain(load, newID(), sink.Tail{}).End(ctx, noRows, wire.EndOK, summary)
	if err != nil {
		return err
	}
	return j.record(ctx, load, end, findings{})
}
