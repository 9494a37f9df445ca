package topology

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/sink/stored"
)

var (
	// ErrLedgerLost means that loading would store rows again that the output stream has.
	ErrLedgerLost = errors.New("the ledger is missing or new")
	// ErrOutputLost means that the ledger has loads, and there is no output stream.
	ErrOutputLost = errors.New("the output stream is missing")
)

// LedgerLost is ErrLedgerLost with its cures.
func LedgerLost(cfg config.Output) error {
	return fmt.Errorf("%w, so the rows in the stream %s would be loaded twice; restore the stream %s from a backup, "+
		"or delete both streams, start the workers again and run `worker backfill`", ErrLedgerLost, cfg.Stream, ledger.Stream(cfg.Stream))
}

// OutputLost is ErrOutputLost with its cures.
func OutputLost(cfg config.Output) error {
	return fmt.Errorf("%w; restore the stream %s from a backup, or run `worker verify --repair` to create it and load its rows again", ErrOutputLost, cfg.Stream)
}

// CheckPair returns ErrLedgerLost or ErrOutputLost if one of the two has been lost and the other has not.
// It reads each before the one that is written earlier, so that a worker that starts meanwhile cannot mislead it.
func CheckPair(ctx context.Context, client jet.Client, cfg config.Output) error {
	records := ledger.New(client, cfg.Stream)
	anyLoad, err := records.Oldest(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	oldest, hasRows, err := stored.Stream{Client: client, Name: cfg.Stream}.Oldest(ctx, cfg.Prefix)
	switch missing := errors.Is(err, jetstream.ErrStreamNotFound); {
	case missing && anyLoad.Generation > 0:
		return OutputLost(cfg)
	case missing:
		return nil
	case !hasRows:
		return err
	}
	belongs, err := accountsFor(ctx, records, oldest)
	if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && !belongs {
		return LedgerLost(cfg)
	}
	return err
}

// accountsFor reports whether a ledger was there when a message was stored. A new one never was, whatever is written to it.
func accountsFor(ctx context.Context, records *ledger.Ledger, message stored.Trace) (bool, error) {
	// Times come first, because a power cut may have taken the record of this one load.
	began, err := records.Began(ctx)
	if err != nil || began.IsZero() {
		return false, err
	}
	if began.Before(message.Time) {
		return true, nil
	}
	load, err := records.Last(ctx, message.Object)
	if load.Generation > message.Generation {
		load, err = records.Earlier(ctx, message.Object, message.Generation)
	}
	return load.Subject == message.Subject, err
}
