package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
)

// purger purges loads that failed or were replaced more than output.keep_replaced ago.
// It reads each record once, and a new worker starts at the first that is still waiting.
type purger struct {
	client jet.Client
	ledger *ledger.Ledger
	cfg    config.Output
	log    *slog.Logger

	// read is the revision that waiting reaches.
	read    uint64
	waiting []ending
}

// ending is the record of a load that failed or replaced others. One that is written again comes again.
type ending struct {
	revision uint64
	finished int64 // in Unix milliseconds
}

func newPurger(client jet.Client, cfg config.Output, log *slog.Logger) *purger {
	return &purger{client: client, ledger: ledger.New(client, cfg.Stream), cfg: cfg, log: log}
}

func (p *purger) purge(ctx context.Context) error {
	stream, err := p.client.Stream(ctx, p.cfg.Stream)
	if err != nil {
		return err
	}
	if err := p.readChanges(ctx); err != nil {
		return err
	}
	before := time.Now().Add(-p.cfg.KeepReplaced).UnixMilli()
	isDue := func(e ending) bool { return e.finished < before }
	for _, next := range p.waiting {
		if !isDue(next) {
			continue
		}
		if err := p.purgeFor(ctx, stream, next); err != nil {
			return err
		}
	}
	p.waiting = slices.DeleteFunc(p.waiting, isDue)
	if len(p.waiting) > 0 {
		return p.ledger.MovePurged(ctx, p.waiting[0].revision-1)
	}
	return p.ledger.MovePurged(ctx, p.read)
}

func (p *purger) readChanges(ctx context.Context) error {
	done, err := p.ledger.Purged(ctx)
	if err != nil {
		return err
	}
	head, err := p.ledger.Head(ctx)
	if err != nil {
		return err
	}
	if head < p.read { // the ledger was restored
		p.read, p.waiting = 0, nil
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(e ending) bool { return e.revision <= done })
	for load, err := range p.ledger.Changes(ctx, "", max(p.read, done)) {
		if err != nil {
			return err
		}
		p.read = load.Revision()
		if load.Corrects() || load.State == wire.EndFailed && !load.Purged {
			p.waiting = append(p.waiting, ending{p.read, load.Finished.UnixMilli()})
		}
	}
	return nil
}

func (p *purger) purgeFor(ctx context.Context, stream jetstream.Stream, e ending) error {
	load, err := p.ledger.At(ctx, e.revision)
	if err != nil {
		return err
	}
	if load.State == wire.EndFailed {
		return p.purgeLoad(ctx, stream, load)
	}
	for replaced, err := range p.ledger.Followed(ctx, load) {
		if err == nil && !replaced.Purged {
			err = p.purgeLoad(ctx, stream, replaced)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *purger) purgeLoad(ctx context.Context, stream jetstream.Stream, load ledger.Load) error {
	err := p.client.Do(ctx, "purge a load", func(ctx context.Context) error {
		return stream.Purge(ctx, jetstream.WithPurgeSubject(load.Subject))
	})
	if err != nil {
		return err
	}
	_, err = p.ledger.Amend(ctx, load, func(l *ledger.Load) bool {
		l.Purged = true
		return true
	})
	if err != nil && !errors.Is(err, jet.ErrConflict) {
		return err
	}
	p.log.Info("purged a load", "feed", load.Feed, "source", load.Source(), "load", load.ID, "generation", load.Generation)
	return nil
}
