// Package ledger records loads, feed schemas and cursors in a JetStream
// key-value bucket. Every change is a compare-and-set.
//
// The keys are:
//
//	loads.<feed>.<object>.last          the object's latest load
//	loads.<feed>.<object>.<generation>  an earlier one, copied before it gave way
//	contents.<feed>.<object>.<content>  the generation that read a version, for feeds that keep versions
//	schemas.<feed>.last, .<number>      the feed's schema, and its earlier ones
//	cursors.<name>                      how far a reader has come
package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/jet"
)

const (
	formatVersion = 1
	latest        = "last"
)

// Bucket names the ledger of an output stream.
func Bucket(outputStream string) string { return outputStream + "_LEDGER" }

// Stream names the stream behind Bucket.
func Stream(outputStream string) string { return "KV_" + Bucket(outputStream) }

// Ledger is the ledger of one output stream.
type Ledger struct {
	client jet.Client
	stream string
	prefix string

	mu      sync.Mutex
	schemas map[string]*History
}

// New returns the ledger of an output stream. It sends nothing.
func New(client jet.Client, outputStream string) *Ledger {
	return &Ledger{client: client, stream: Stream(outputStream), prefix: "$KV." + Bucket(outputStream) + ".", schemas: map[string]*History{}}
}

// Digest turns users' text into one token of a key or a subject.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

type record[T any] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

// decode gives the zero T for a key that is absent or was deleted.
func decode[T any](message jet.Message) (T, error) {
	var stored record[T]
	if len(message.Data) == 0 {
		return stored.Value, nil
	}
	err := json.Unmarshal(message.Data, &stored)
	if err != nil || stored.Format != formatVersion {
		err = errors.Join(fmt.Errorf("the ledger record %s has format %d, and this build reads format %d; upgrade it",
			message.Subject, stored.Format, formatVersion), err)
	}
	return stored.Value, err
}

func get[T any](ctx context.Context, l *Ledger, key string) (value T, revision uint64, err error) {
	message, err := l.client.Last(ctx, l.stream, l.prefix+key)
	if err != nil {
		return value, 0, err
	}
	value, err = decode[T](message)
	return value, message.Sequence, err
}

// put returns jet.ErrConflict unless the key is at the given revision; 0 means absent.
func put[T any](ctx context.Context, l *Ledger, key string, value T, revision uint64) (uint64, error) {
	msg := nats.NewMsg(l.prefix + key)
	var err error
	if msg.Data, err = json.Marshal(record[T]{formatVersion, value}); err != nil {
		return 0, err
	}
	return l.client.Append(ctx, l.stream, msg, revision, func(last jet.Message) bool { return bytes.Equal(last.Data, msg.Data) })
}

// archive stores a record that every writer agrees on, unless it is there already.
func archive[T any](ctx context.Context, l *Ledger, key string, value T) error {
	if _, err := put(ctx, l, key, value, 0); !errors.Is(err, jet.ErrConflict) {
		return err
	}
	return nil
}

// raise stores a number unless the key holds a higher one.
func raise(ctx context.Context, l *Ledger, key string, to uint64) error {
	for {
		stored, revision, err := get[uint64](ctx, l, key)
		if err != nil || stored >= to {
			return err
		}
		if _, err = put(ctx, l, key, to, revision); !errors.Is(err, jet.ErrConflict) {
			return err
		}
	}
}

// Cursor returns the revision that a reader has come to, or 0.
func (l *Ledger) Cursor(ctx context.Context, name, feed string) (uint64, error) {
	revision, _, err := get[uint64](ctx, l, cursorKey(name, feed))
	return revision, err
}

// MoveCursor moves a cursor forward, never back.
func (l *Ledger) MoveCursor(ctx context.Context, name, feed string, revision uint64) error {
	return raise(ctx, l, cursorKey(name, feed), revision)
}

// cursorKey includes the feed, so that one name used for two feeds skips nothing of either.
func cursorKey(name, feed string) string { return "cursors." + Digest(name, feed) }
