package ledger

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"arrowfeed/internal/jet"
)

// cacheLife bounds the harm of a clock that is ahead of the server's.
const cacheLife = time.Second

// History is the schema history of one feed.
type History struct {
	ledger *Ledger
	feed   string

	mu      sync.Mutex
	cached  SchemaVersion
	stored  time.Time // tells the record from another that a restored ledger gave its revision
	fetched time.Time
}

// History returns a feed's schema history.
func (l *Ledger) History(feed string) *History {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.schemas[feed] == nil {
		l.schemas[feed] = &History{ledger: l, feed: feed}
	}
	return l.schemas[feed]
}

func (h *History) key(last string) string { return "schemas." + h.feed + "." + last }

// Current returns a schema that has every change made before the given time.
// Events that were queued together thus share one lookup.
func (h *History) Current(ctx context.Context, since time.Time) (SchemaVersion, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if h.fetched.Before(since) || now.Sub(h.fetched) > cacheLife {
		if err := h.fetch(ctx); err != nil {
			return SchemaVersion{}, err
		}
		h.fetched = now
	}
	return h.cached, nil
}

// fetch decodes only a record that has changed, since a wide feed's takes longer than a small file.
func (h *History) fetch(ctx context.Context) error {
	message, err := h.ledger.client.Last(ctx, h.ledger.stream, h.ledger.prefix+h.key(latest))
	if err != nil {
		return err
	}
	if message.Sequence > 0 && message.Sequence == h.cached.revision && message.Time.Equal(h.stored) {
		return nil
	}
	version, err := decode[SchemaVersion](message)
	if err != nil {
		return err
	}
	version.revision = message.Sequence
	h.cached = version.upgraded()
	h.stored = message.Time
	return nil
}

// Version returns the schema with a number.
func (h *History) Version(ctx context.Context, number int) (SchemaVersion, error) {
	if number == 0 {
		return SchemaVersion{}, nil
	}
	version, err := h.Current(ctx, time.Time{})
	if err == nil && version.Number < number {
		version, err = h.Current(ctx, time.Now())
	}
	if err == nil && version.Number > number {
		version, _, err = get[SchemaVersion](ctx, h.ledger, h.key(strconv.Itoa(number)))
		version = version.upgraded()
	}
	if err == nil && version.Number != number {
		err = fmt.Errorf("version %d of the schema of the feed %s is missing from the ledger", number, h.feed)
	}
	return version, err
}

// Proposal makes the next version from the current one. It is asked again if another worker writes first.
type Proposal func(current SchemaVersion) (next SchemaVersion, changed bool, err error)

// Merge stores what a file makes of the feed's schema, and returns the result.
func (h *History) Merge(ctx context.Context, source string, propose Proposal) (SchemaVersion, error) {
	version, err := h.change(ctx, source, propose)
	if errors.Is(err, jet.ErrTooLarge) {
		err = &SchemaError{"the feed's schema has no room for the file's columns, since it must fit one message; " +
			"send the file to another feed, or raise max_payload on the NATS server"}
	}
	return version, err
}

// Reset empties the schema, so that the next file sets it.
func (h *History) Reset(ctx context.Context) (SchemaVersion, error) {
	return h.change(ctx, "", SchemaVersion.reset)
}

func (h *History) change(ctx context.Context, source string, propose Proposal) (SchemaVersion, error) {
	for {
		current, err := h.Current(ctx, time.Now())
		if err != nil {
			return current, err
		}
		next, changed, err := propose(current)
		if err != nil || !changed {
			return current, err
		}
		next.Number = current.Number + 1
		next.Rules = currentRules
		next.Source = source
		next.Time = time.Now().UTC()
		if !leavesRoom(current, next, int(h.ledger.client.JS.Conn().MaxPayload())) {
			return current, jet.ErrTooLarge
		}
		if current.Number > 0 {
			if err := archive(ctx, h.ledger, h.key(strconv.Itoa(current.Number)), current); err != nil {
				return current, err
			}
		}
		if _, err = put(ctx, h.ledger, h.key(latest), next, current.revision); !errors.Is(err, jet.ErrConflict) {
			h.forget()
			return next, err
		}
	}
}

// leavesRoom reports whether a schema's record can spare what new columns take. Its last eighth is kept
// for those that take little of what is left, so that wide files do not shut out ordinary ones.
func leavesRoom(current, next SchemaVersion, limit int) bool {
	if next.Columns.Width() <= current.Columns.Width() {
		return true
	}
	before, after := current.size(), next.size()
	return after <= limit-limit/8 || after-before <= (limit-before)/16
}

func (h *History) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fetched = time.Time{}
}
