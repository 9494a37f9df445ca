package load

import (
	"context"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/schema"
)

// The most that one feed's survey reads: records of loads, and bytes of batches.
const (
	surveyLoads = 20_000
	surveyBytes = 1 << 30
)

// schemaToClaim returns the feed's schema, once the undecided columns that the
// first release left in it have been surveyed. No load is claimed before then,
// so none adds text meanwhile. Nothing is written but the result, by
// compare-and-set, so a survey that is cut short or done twice does no harm.
func (j *job) schemaToClaim(ctx context.Context) (ledger.SchemaVersion, error) {
	current, err := j.feed.history.Current(ctx, j.delivery.Published)
	if err != nil || !hasUnsurveyed(current.Columns) {
		return current, err
	}
	j.surveying.Lock()
	defer j.surveying.Unlock()
	current, err = j.feed.history.Current(ctx, time.Now())
	if err != nil || !hasUnsurveyed(current.Columns) {
		return current, err
	}
	j.log.Info("surveying the text that undecided columns have stored", "feed", j.feed.Name)
	found, err := j.surveyStored(ctx, current)
	if ctx.Err() != nil {
		return current, ctx.Err()
	}
	if err != nil {
		j.log.Warn("the feed's undecided columns stay text; declare a type under `columns` to change one", "feed", j.feed.Name, "error", err)
	}
	return j.feed.history.Merge(ctx, "", func(latest ledger.SchemaVersion) (ledger.SchemaVersion, bool, error) {
		unsurveyed := hasUnsurveyed(latest.Columns)
		latest.Columns = concluded(latest.Columns, found)
		latest.Changes = nil
		return latest, unsurveyed, nil
	})
}

func (j *job) surveyStored(ctx context.Context, feed ledger.SchemaVersion) (schema.Schema, error) {
	surveyor, err := parse.NewSurveyor(j.feed.Settings)
	if err != nil {
		return nil, err
	}
	loads, whole, err := j.ledger.Standing(ctx, j.feed.Name, surveyLoads)
	if err != nil {
		return nil, err
	}
	if !whole {
		return nil, errOverBudget
	}
	s := survey{surveyor: surveyor, columns: feed.Columns, bytesLeft: surveyBytes}
	for _, load := range loads {
		if load.SchemaVersion <= feed.ResetAt { // it is read with the columns that it has
			continue
		}
		if err := j.surveyLoad(ctx, &s, load); err != nil {
			return nil, err
		}
		if !hasUnsurveyed(s.columns) {
			break
		}
	}
	return s.columns, nil
}

// surveyLoad also takes a load whose worker died between its end message and its
// record, since its rows will stand. One that got less far will be superseded.
func (j *job) surveyLoad(ctx context.Context, s *survey, load ledger.Load) error {
	if load.State == ledger.Running {
		tail, err := j.output.Tail(ctx, load.Subject)
		if err != nil || tail.End != wire.EndOK {
			return err
		}
		load.Ending = endingOf(tail, findings{}, time.Now())
	}
	return s.read(j.stored.Batches(ctx, load))
}
