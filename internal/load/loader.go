// Package load turns one delivery of an event into stored rows or dead letters.
//
// An event may be acknowledged only when each of its objects has its end
// message, its dead letter if it failed, and its ledger record, stored in that
// order. A crash therefore repeats parsing but never a row: the next delivery
// goes on from the last message, and completes whatever is missing.
package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/metrics"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/sink"
	"arrowfeed/internal/sink/stored"
)

// Delivery is one delivery of an event.
type Delivery struct {
	// Event is the same for every delivery of an event.
	Event     string
	Body      []byte
	Published time.Time
	Count     int
	// Backfill marks an event from the backfill stream. Only those may force a file to be loaded again.
	Backfill bool
}

// Outcome is what became of a delivery. Of an event's objects, the greatest outcome counts.
type Outcome int

// The outcomes. Those up to DeadLettered settle the event.
const (
	Ignored Outcome = iota
	Duplicate
	Loaded
	DeadLettered
	Deferred   // to be delivered again after a delay
	HandedBack // the worker is stopping
	Fenced     // the event is with another worker, and must be left alone
)

func (o Outcome) String() string {
	return [...]string{"ignored", "duplicate", "loaded", "dead_lettered", "deferred", "handed_back", "fenced"}[o]
}

// Result says how to settle a delivery.
type Result struct {
	Outcome Outcome
	Delay   time.Duration // with Deferred
}

// Loader runs loads. It is safe for concurrent use.
type Loader struct {
	cfg     config.Config
	log     *slog.Logger
	metrics *metrics.Metrics
	store   *object.Store
	ledger  *ledger.Ledger
	output  *sink.Output
	stored  stored.Stream
	dead    deadletter.Box
	budget  *budget
	worker  string
	feeds   map[string]*feed
}

type feed struct {
	config.Feed
	settings string
	metrics  metrics.Feed
	history  *ledger.History
}

// Fingerprint identifies what shapes a feed's rows, apart from its schema.
func Fingerprint(f config.Feed) string {
	settings, _ := json.Marshal(f.Settings) // validated settings always encode
	return ledger.Digest(string(settings), strconv.Itoa(parse.Version), strconv.FormatBool(f.SchemaPerFile))
}

// New prepares a Loader for streams that exist.
func New(ctx context.Context, cfg config.Config, client jet.Client, store *object.Store, m *metrics.Metrics, log *slog.Logger) (*Loader, error) {
	output, err := sink.Open(ctx, client, sink.Options{Stream: cfg.Output.Stream, Compression: cfg.Output.Compression})
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // only shown to people
	l := &Loader{
		cfg: cfg, log: log, metrics: m, store: store, output: output,
		ledger: ledger.New(client, cfg.Output.Stream),
		stored: stored.Stream{Client: client, Name: cfg.Output.Stream},
		dead:   deadletter.Box{Client: client, Stream: cfg.DeadLetters.Stream, Prefix: cfg.DeadLetters.Prefix},
		budget: newBudget(cfg.Memory.ForLoads()),
		worker: fmt.Sprintf("%s/%d", host, os.Getpid()),
		feeds:  map[string]*feed{},
	}
	for _, f := range cfg.Feeds {
		l.feeds[f.Name] = &feed{f, Fingerprint(f), m.Feed(f.Name), l.ledger.History(f.Name)}
	}
	m.DeadLetters(deadletter.Unrouted)
	return l, nil
}

// Handle deals with every object of an event. It waits out outages, until ctx ends.
func (l *Loader) Handle(ctx context.Context, d Delivery) Result {
	objects, malformed := event.Parse(d.Body)
	var all Result
	for _, named := range objects {
		one := l.handleObject(ctx, d, named)
		if all = (Result{max(all.Outcome, one.Outcome), max(all.Delay, one.Delay)}); all.Outcome > Deferred {
			return all
		}
	}
	if malformed != nil && all.Outcome < Deferred {
		return l.unrouted(ctx, d, event.Object{}, malformed)
	}
	return all
}

func (l *Loader) handleObject(ctx context.Context, d Delivery, named event.Object) Result {
	named.Key = l.trueKey(ctx, named)
	if l.cfg.Events.Ignores(named.Key) {
		return Result{Outcome: Ignored}
	}
	if !d.Backfill {
		named.Replay = nil
	}
	route, err := l.cfg.Route(named.Bucket, named.Key)
	if err != nil {
		return l.unrouted(ctx, d, named, err)
	}
	j := &job{Loader: l, feed: l.feeds[route.Name], delivery: d, named: named,
		object: ledger.Object{Feed: route.Name, Bucket: named.Bucket, Key: named.Key}}
	err = j.run(ctx)
	return l.result(ctx, d, j.object.Source(), j.outcome, err)
}

// trueKey asks the store which spelling of a key is meant, when the event leaves that open.
func (l *Loader) trueKey(ctx context.Context, named event.Object) string {
	if named.DecodedKey == "" || l.cfg.Permit(named.Bucket, named.DecodedKey) != nil {
		return named.Key
	}
	info, err := l.store.Stat(ctx, object.Ref{Bucket: named.Bucket, Key: named.Key})
	if err == nil && info.ETag == named.ETag {
		return named.Key
	}
	if _, err := l.store.Stat(ctx, object.Ref{Bucket: named.Bucket, Key: named.DecodedKey}); err != nil {
		return named.Key
	}
	return named.DecodedKey
}

func (l *Loader) unrouted(ctx context.Context, d Delivery, named event.Object, cause error) Result {
	letter := deadletter.Letter{Feed: deadletter.Unrouted, Object: named, Reason: cause.Error()}
	return l.result(ctx, d, "", DeadLettered, l.send(ctx, d, letter))
}

// send stores a dead letter. Unless it has an ID, it gets one from its event and object.
func (l *Loader) send(ctx context.Context, d Delivery, letter deadletter.Letter) error {
	if letter.Object.Replay = nil; letter.Object.Key != "" {
		letter.Source = wire.Source(letter.Object.Bucket, letter.Object.Key)
	}
	if letter.ID == "" {
		letter.ID = ledger.Digest(d.Event, d.Published.UTC().String(), letter.Source, letter.Object.Version)
	}
	if err := l.dead.Send(ctx, letter, d.Body); err != nil {
		return err
	}
	l.metrics.DeadLetters(letter.Feed).Inc()
	l.log.Warn("dead letter", "feed", letter.Feed, "source", letter.Source, "event", d.Event, "reason", letter.Reason)
	return nil
}

// deferral asks for the event to come back later, without holding a slot meanwhile.
type deferral struct {
	cause error
	delay time.Duration
}

func (d deferral) Error() string { return d.cause.Error() }

// result is the one place where errors are sorted into ways of settling an event.
func (l *Loader) result(ctx context.Context, d Delivery, source string, done Outcome, err error) Result {
	later, deferred := errors.AsType[deferral](err)
	switch {
	case err == nil:
		return Result{Outcome: done}
	case errors.Is(err, errFenced):
		l.log.Info("another worker has taken the event", "source", source, "event", d.Event)
		return Result{Outcome: Fenced}
	case ctx.Err() != nil:
		return Result{Outcome: HandedBack}
	case !deferred:
		later.delay = backOff(d, time.Second, time.Minute)
		l.log.Error("cannot load; will try again", "source", source, "event", d.Event, "in", later.delay.String(), "error", err)
	case !errors.Is(later.cause, errBusy):
		l.log.Warn("cannot read; will try again", "source", source, "event", d.Event, "in", later.delay.String(), "error", err)
	}
	return Result{Deferred, later.delay}
}

// backOff doubles a delay with each delivery.
func backOff(d Delivery, first, longest time.Duration) time.Duration {
	return min(first<<min(d.Count-1, 16), longest)
}
