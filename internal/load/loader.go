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
	"sync"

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

// Loader runs loads. It is safe for concurrent use.
type Loader struct {
	cfg      config.Config
	log      *slog.Logger
	metrics  *metrics.Metrics
	store    *object.Store
	ledger   *ledger.Ledger
	output   *sink.Output
	stored   stored.Stream
	dead     deadletter.Box
	budget   *budget
	worker   string
	feeds    map[string]*feed
	routings routings
	// surveying lets one survey run at a time, since each holds the records of a feed's loads.
	surveying sync.Mutex
}

type feed struct {
	config.Feed
	policy  policy
	metrics metrics.Feed
	history *ledger.History
}

// Fingerprint identifies what shapes a feed's rows, apart from its schema.
func Fingerprint(f config.Feed) string {
	settings, _ := json.Marshal(f.Settings) // validated settings always encode
	parts := []string{string(settings), strconv.Itoa(parse.Version), strconv.FormatBool(f.SchemaPerFile)}
	if f.NewColumns() != config.AddNewColumns { // the default leaves the digests of stored loads as they are
		parts = append(parts, f.NewColumns())
	}
	return ledger.Digest(parts...)
}

// New prepares a Loader for streams that exist.
func New(ctx context.Context, cfg config.Config, client jet.Client, store *object.Store, m *metrics.Metrics, log *slog.Logger) (*Loader, error) {
	l, err := newLoader(ctx, cfg, client, m, log)
	if err != nil {
		return nil, err
	}
	l.store = store
	return l, l.registerRouting(ctx)
}

func newLoader(ctx context.Context, cfg config.Config, client jet.Client, m *metrics.Metrics, log *slog.Logger) (*Loader, error) {
	output, err := sink.Open(ctx, client, sink.Options{Stream: cfg.Output.Stream, Compression: cfg.Output.Compression})
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // only shown to people
	l := &Loader{
		cfg: cfg, log: log, metrics: m, output: output,
		ledger: ledger.New(client, cfg.Output.Stream),
		stored: stored.Stream{Client: client, Name: cfg.Output.Stream},
		dead:   deadletter.Box{Client: client, Stream: cfg.DeadLetters.Stream, Prefix: cfg.DeadLetters.Prefix},
		budget: newBudget(cfg.Memory),
		worker: fmt.Sprintf("%s/%d", host, os.Getpid()),
		feeds:  map[string]*feed{},
	}
	for _, f := range cfg.Feeds {
		l.feeds[f.Name] = l.newFeed(f)
	}
	m.DeadLetters(deadletter.Unrouted)
	return l, nil
}

func (l *Loader) newFeed(f config.Feed) *feed {
	return &feed{
		Feed:    f,
		policy:  policy{keepsVersions: f.KeepsVersions(), settings: Fingerprint(f), ackWait: l.cfg.Events.AckWait, retryFor: l.cfg.Events.RetryFor},
		metrics: l.metrics.Feed(f.Name),
		history: l.ledger.History(f.Name),
	}
}

// Handle deals with every object of an event. It waits out outages, until ctx ends.
func (l *Loader) Handle(ctx context.Context, d Delivery) Result {
	objects, malformed := event.Parse(d.Body)
	var all Result
	for _, named := range objects {
		all = all.and(l.handleObject(ctx, d, named))
		if all.Outcome > Deferred {
			return all
		}
	}
	if malformed != nil && all.Outcome < Deferred {
		return l.unrouted(ctx, d, event.Object{}, malformed)
	}
	return all
}

func (l *Loader) handleObject(ctx context.Context, d Delivery, named event.Object) Result {
	if named.Deleted {
		return l.handleDeletion(ctx, d, named)
	}
	key, err := l.trueKey(ctx, named)
	if unavailable, ok := errors.AsType[*object.UnavailableError](err); ok {
		asking := request{policy: policy{retryFor: l.cfg.Events.RetryFor}, delivery: d}
		if delay, patient := asking.unavailableDelay(unavailable.Alone); patient {
			return l.result(ctx, d, wire.Source(named.Bucket, key), Deferred, deferral{err, delay})
		}
	}
	named.Key = key
	if l.cfg.Events.Ignores(named.Key) {
		return l.result(ctx, d, wire.Source(named.Bucket, key), Ignored, l.abandon(ctx, d, named))
	}
	if !d.Backfill {
		named.Replay = nil
	}
	routes, unrouted := l.routes(named)
	if unrouted != nil {
		if err := l.abandon(ctx, d, named); err != nil {
			return l.result(ctx, d, wire.Source(named.Bucket, key), Deferred, err)
		}
		return l.unrouted(ctx, d, named, unrouted)
	}
	var all Result
	for i := range routes {
		// Each delivery starts with another feed, so that one whose load kills workers holds up no other.
		route := &routes[(i+d.Count-1)%len(routes)]
		all = all.and(l.handleInFeed(ctx, d, named, l.feeds[route.Name]))
		if all.Outcome > Deferred {
			break
		}
	}
	return all
}

// handleDeletion has only the feeds that retract look at the key.
func (l *Loader) handleDeletion(ctx context.Context, d Delivery, named event.Object) (all Result) {
	routes, _ := l.cfg.Routes(named.Bucket, named.Key) // none for a key that is unrouted
	for _, route := range routes {
		if route.Retracts() && all.Outcome <= Deferred && !l.cfg.Events.Ignores(named.Key) {
			all = all.and(l.handleInFeed(ctx, d, named, l.feeds[route.Name]))
		}
	}
	return all
}

// routes lists the feeds that are to look at an object. A replay is for one alone.
func (l *Loader) routes(named event.Object) ([]config.Feed, error) {
	if named.Replay == nil {
		return l.cfg.Routes(named.Bucket, named.Key)
	}
	route, err := l.cfg.RouteFor(named.Replay.Feed, named.Bucket, named.Key)
	return []config.Feed{route}, err
}

func (l *Loader) handleInFeed(ctx context.Context, d Delivery, named event.Object, feed *feed) Result {
	if replay := named.Replay; replay != nil && replay.Feed != "" && replay.Feed != feed.Name {
		named.Replay = &event.Replay{Force: replay.Force} // it counts the generations of another feed
	}
	j := l.job(request{delivery: d, named: named}, feed)
	err := j.runAndMove(ctx)
	return l.result(ctx, d, j.object.Source(), j.outcome, err)
}

// trueKey asks the store which spelling of a key is meant, when the event leaves that open.
// If the store cannot tell now, the error says so, and the key is the one that it was asked about.
func (l *Loader) trueKey(ctx context.Context, named event.Object) (string, error) {
	if named.DecodedKey == "" || l.cfg.Permit(named.Bucket, named.DecodedKey) != nil {
		return named.Key, nil
	}
	info, err := l.store.Stat(ctx, object.Ref{Bucket: named.Bucket, Key: named.Key})
	if isUnavailable(err) || err == nil && info.ETag == named.ETag {
		return named.Key, err
	}
	_, err = l.store.Stat(ctx, object.Ref{Bucket: named.Bucket, Key: named.DecodedKey})
	if err == nil || isUnavailable(err) {
		return named.DecodedKey, err
	}
	return named.Key, nil
}

// result settles an object's part of a delivery, and logs why it is not done.
func (l *Loader) result(ctx context.Context, d Delivery, source string, done Outcome, err error) Result {
	result := settlement(d, done, err, ctx.Err() != nil)
	switch result.Outcome {
	case Fenced:
		l.log.Info("another worker has taken the event", "source", source, "event", d.Event)
	case Deferred:
		line := []any{"source", source, "event", d.Event, "in", result.Delay.String(), "error", err}
		if later, deferred := errors.AsType[deferral](err); !deferred {
			l.log.Error("cannot load; will try again", line...)
		} else if !errors.Is(later.cause, errBusy) && !isOutage(later.cause) {
			l.log.Warn("cannot read; will try again", line...)
		}
	}
	return result
}
