package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/jet"
)

const formatVersion = 1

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
