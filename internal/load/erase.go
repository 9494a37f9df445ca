package load

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/metrics"
)

const (
	reasonForgotten = "the object was forgotten"
	// erasedText takes the place of what a record quoted.
	erasedText = "erased"
	// mostForgotten bounds the ETags that each later record of the object has.
	mostForgotten = 64
)

// Eraser forgets objects, with or without workers beside it. It reads nothing from S3.
type Eraser struct {
	loader *Loader
	output jetstream.Stream
}

// NewEraser prepares an Eraser for streams that exist.
func NewEraser(ctx context.Context, cfg config.Config, client jet.Client) (*Eraser, error) {
	loader, err := newLoader(ctx, cfg, client, metrics.New(), slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	output, err := client.Stream(ctx, cfg.Output.Stream)
	if err != nil {
		return nil, err
	}
	return &Eraser{loader, output}, loader.ledger.NoteForgetting(ctx)
}

// Erase withdraws an object from a feed, and then removes its messages and what the ledger quotes of it.
// The ETags are of content that has no load, and is not to get one. Calling it again completes what was cut short.
func (e *Eraser) Erase(ctx context.Context, object ledger.Object, etags []string) error {
	asked := request{delivery: Delivery{Event: "forget", Published: time.Now()}, named: event.Object{Bucket: object.Bucket, Key: object.Key}}
	j := e.loader.job(asked, e.loader.formerFeed(object.Feed, false))
	loads, err := j.withdrawAll(ctx, etags)
	for errors.Is(err, errAgain) || errors.Is(err, jet.ErrConflict) {
		loads, err = j.withdrawAll(ctx, etags)
	}
	if err != nil {
		return err
	}
	return seq.Each(ctx, loads, func(ctx context.Context, _ int, load ledger.Load) error { return e.erase(ctx, load) })
}

// withdrawAll returns the loads that have read the file, once none of them stands or runs.
func (j *job) withdrawAll(ctx context.Context, etags []string) (ledger.Loads, error) {
	last, err := j.ledger.Last(ctx, j.object)
	if err != nil {
		return nil, err
	}
	if last.State == ledger.Running {
		return nil, cmp.Or(j.endAtOnce(ctx, last), errAgain)
	}
	loads, err := seq.Collect(j.ledger.Backward(ctx, last))
	if err != nil {
		return nil, err
	}
	next := ledger.Load{Withdrawn: reasonForgotten, Forgotten: recentETags(loads, etags)}
	slices.Reverse(loads)
	files := lastOfEachFile(loads)
	if len(files) == 0 && slices.Equal(last.Forgotten, next.Forgotten) && last.Withdrawn == reasonForgotten {
		return slices.DeleteFunc(loads, ledger.Load.Withdraws), nil
	}
	if len(files) == 0 { // a load must still say what is forgotten
		files = []ledger.Predecessor{{}}
	}
	if last.ETag != "" {
		if err := j.ledger.Remember(ctx, last); err != nil {
			return nil, err
		}
	}
	for _, next.Follows = range files {
		if err := j.startWithdrawal(ctx, last, next); err != nil {
			return nil, err
		}
		withdrawal, err := j.ledger.Last(ctx, j.object)
		if err != nil || withdrawal.Generation != last.Generation+1 {
			return nil, cmp.Or(err, errAgain)
		}
		last = withdrawal
	}
	return nil, errAgain
}

func (j *job) endAtOnce(ctx context.Context, load ledger.Load) (err error) {
	s := situation{request: j.request, last: load}
	if s.tail, err = j.output.Tail(ctx, load.Subject); err != nil {
		return err
	}
	if s.unrecorded() || s.withdrawing() {
		return j.act(ctx, s, decide(s))
	}
	return j.act(ctx, s, s.supersede())
}

// lastOfEachFile names the standing loads that no other continues. There are several only where versions were kept.
func lastOfEachFile(loads ledger.Loads) (files []ledger.Predecessor) {
	current := loads.Current()
	continued := map[int]bool{}
	for _, load := range current {
		continued[load.Follows.Generation] = continued[load.Follows.Generation] || load.Continues
	}
	for _, load := range current {
		if load.Stands() && !continued[load.Generation] {
			files = append(files, load.LastOK())
		}
	}
	return files
}

func recentETags(latestFirst []ledger.Load, etags []string) (recent []string) {
	etags = slices.Clone(etags)
	for _, load := range latestFirst {
		etags = append(append(etags, load.Forgotten...), load.Alias.ETag, load.ETag)
	}
	for _, etag := range etags {
		if etag != "" && len(recent) < mostForgotten && !slices.Contains(recent, etag) {
			recent = append(recent, etag)
		}
	}
	slices.Sort(recent)
	return recent
}

func (e *Eraser) erase(ctx context.Context, load ledger.Load) error {
	options := []jetstream.StreamPurgeOpt{jetstream.WithPurgeSubject(load.Subject)}
	if load.Report.Reason == wire.Superseded {
		// That end message has nothing of the file. Without it, an owner that has yet to store a first one could.
		options = append(options, jetstream.WithPurgeKeep(1))
	}
	client := e.loader.stored.Client
	if err := client.Do(ctx, "purge a load", func(ctx context.Context) error { return e.output.Purge(ctx, options...) }); err != nil || load.Erased {
		return err
	}
	_, err := e.loader.ledger.Amend(ctx, load, func(l *ledger.Load) bool {
		*l = withoutText(*l)
		return true
	})
	return err
}

// withoutText keeps the counts and the levels, from which totals are worked out.
func withoutText(load ledger.Load) ledger.Load {
	load.Erased, load.Purged = true, true
	load.Hash, load.Lineage, load.Outline = "", nil, nil
	load.Report.Unclaimed = ""
	load.Report.Notices = slices.Repeat([]string{erasedText}, len(load.Report.Notices))
	if reason := load.Report.Reason; reason != "" && reason != wire.Superseded {
		load.Report.Reason = erasedText
	}
	for i := range load.Attempts {
		load.Attempts[i].Left = ""
	}
	return load
}
