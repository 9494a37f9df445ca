package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/jet"
)

const cursorKeys = "cursors."

// Cursor is how far a reader has come, and who that is. One record has both, so a reader that has lost it cannot move it.
type Cursor struct {
	// The first release knows only Format and Revision, and drops the rest when it moves a cursor.
	Format   int    `json:"format"`
	Revision uint64 `json:"value"`
	Name     string `json:"name,omitempty"`
	Feed     string `json:"feed,omitempty"`
	// Offered is the latest revision that a reader was given loads up to, and may have stored them.
	Offered uint64 `json:"offered,omitempty"`
	// Reader is the connection that took the cursor last. Holder is zero once it has let go.
	Reader string `json:"reader,omitempty"`
	Holder Holder `json:"holder,omitzero"`

	// ID is what CursorID gave.
	ID       string    `json:"-"`
	Written  time.Time `json:"-"`
	sequence uint64
}

// CursorID includes the feed, so that one name used for two feeds skips nothing of either.
func CursorID(name, feed string) string { return Digest(name, feed) }

// Exists is false of a cursor that was never used, or was deleted.
func (c Cursor) Exists() bool { return c.Format != 0 }

// Cursor returns the cursor with an ID.
func (l *Ledger) Cursor(ctx context.Context, id string) (Cursor, error) {
	message, err := l.client.Last(ctx, l.stream, l.prefix+cursorKeys+id)
	cursor := Cursor{ID: id, Written: message.Time, sequence: message.Sequence}
	if err != nil || len(message.Data) == 0 {
		return cursor, err
	}
	if _, err := decode[uint64](message); err != nil {
		return cursor, err
	}
	err = json.Unmarshal(message.Data, &cursor)
	return cursor, err
}

// Cursors returns every cursor, in no order.
func (l *Ledger) Cursors(ctx context.Context) (cursors []Cursor, err error) {
	subjects, err := l.client.Subjects(ctx, l.stream, l.prefix+cursorKeys+"*")
	if err != nil {
		return nil, err
	}
	all, err := seq.Map(ctx, subjects, func(ctx context.Context, subject string) (Cursor, error) {
		return l.Cursor(ctx, strings.TrimPrefix(subject, l.prefix+cursorKeys))
	})
	for _, cursor := range all {
		if cursor.Exists() {
			cursors = append(cursors, cursor)
		}
	}
	return cursors, err
}

// ResetCursor takes a cursor back to the start, unless a reader holds it.
func (l *Ledger) ResetCursor(ctx context.Context, id string) error {
	return l.whenFree(ctx, id, func(c Cursor) error {
		return l.putCursor(ctx, Cursor{ID: id, Name: c.Name, Feed: c.Feed, Offered: max(c.Offered, c.Revision), sequence: c.sequence})
	})
}

// DeleteCursor removes a cursor, unless a reader holds it.
func (l *Ledger) DeleteCursor(ctx context.Context, id string) error {
	return l.whenFree(ctx, id, func(c Cursor) error {
		return l.replaceCursor(ctx, c, nats.Header{"KV-Operation": {"DEL"}}, nil)
	})
}

// changeCursor stores what change makes of a cursor, unless that fails.
func (l *Ledger) changeCursor(ctx context.Context, id string, change func(*Cursor) error) error {
	for {
		cursor, err := l.Cursor(ctx, id)
		if err != nil {
			return err
		}
		if err := change(&cursor); err != nil {
			return err
		}
		if err := l.putCursor(ctx, cursor); !errors.Is(err, jet.ErrConflict) {
			return err
		}
	}
}

// putCursor returns jet.ErrConflict if the cursor was written since it was read.
func (l *Ledger) putCursor(ctx context.Context, cursor Cursor) error {
	cursor.Format = formatVersion
	data, err := json.Marshal(cursor)
	if err != nil {
		return err
	}
	return l.replaceCursor(ctx, cursor, nats.Header{}, data)
}

func (l *Ledger) replaceCursor(ctx context.Context, old Cursor, header nats.Header, data []byte) error {
	msg := &nats.Msg{Subject: l.prefix + cursorKeys + old.ID, Header: header, Data: data}
	_, err := l.client.Append(ctx, l.stream, msg, old.sequence, func(last jet.Message) bool { return bytes.Equal(last.Data, data) })
	return err
}
