// Package deadletter stores and lists what could not be loaded.
package deadletter

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet"
)

// Unrouted is the feed of events that reached no feed.
const Unrouted = "_unrouted"

const formatVersion = 1

// Letter is one dead letter.
type Letter struct {
	Format int `json:"version"`
	// ID is the same when a crash makes a worker send the letter again.
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Feed   string    `json:"feed"`
	Source string    `json:"source"`
	Reason string    `json:"reason"`
	// Object is absent when the event was malformed.
	Object     event.Object `json:"object,omitzero"`
	Load       string       `json:"load,omitempty"`
	Generation int          `json:"generation,omitempty"`
	// Unclaimed says that the load ended ok, and the letter is about tables of its file that no feed takes.
	Unclaimed bool `json:"unclaimed,omitempty"`
	// Event is the notification if it was JSON, and otherwise its text as a string.
	Event json.RawMessage `json:"event"`
	// EventClipped says that Event is a string with only the start of the notification.
	EventClipped bool `json:"event_clipped,omitempty"`

	Sequence uint64 `json:"-"`
}

// Box is the stream of dead letters.
type Box struct {
	Client jet.Client
	Stream string
	// Prefix starts the subject of each letter. Its feed follows.
	Prefix string
}

// Send stores a letter about an event.
func (b Box) Send(ctx context.Context, letter Letter, body []byte) error {
	// JSON escapes can make text six times as long.
	room := int(b.Client.JS.Conn().MaxPayload() / 16)
	letter.Format = formatVersion
	letter.Time = time.Now().UTC()
	letter.Reason = letter.Reason[:min(len(letter.Reason), room)]
	letter.Event = body
	letter.EventClipped = len(body) > room
	var err error
	if letter.EventClipped || !json.Valid(body) {
		if letter.Event, err = json.Marshal(string(body[:min(len(body), room)])); err != nil {
			return err
		}
	}
	msg := nats.NewMsg(b.Prefix + "." + letter.Feed)
	msg.Header.Set(jetstream.MsgIDHeader, letter.ID)
	if msg.Data, err = json.Marshal(letter); err != nil {
		return err
	}
	_, err = b.Client.Publish(ctx, b.Stream, msg)
	return err
}

// After yields the letters that came after a sequence number, oldest first. An error is the last thing that it yields.
func (b Box) After(ctx context.Context, sequence uint64) iter.Seq2[Letter, error] {
	return func(yield func(Letter, error) bool) {
		for message, err := range b.Client.Scan(ctx, jet.Range{Stream: b.Stream, Subject: b.Prefix + ".*", After: sequence, Window: 200, Singly: 16}) {
			var letter Letter
			if err == nil {
				letter, err = b.decode(message)
			}
			if !yield(letter, err) || err != nil {
				return
			}
		}
	}
}

// At returns those of some letters that have not been deleted.
func (b Box) At(ctx context.Context, sequences []uint64) ([]Letter, error) {
	letters, err := seq.Map(ctx, sequences, func(ctx context.Context, sequence uint64) (Letter, error) {
		message, err := b.Client.At(ctx, b.Stream, sequence)
		if err != nil || !strings.HasPrefix(message.Subject, b.Prefix+".") {
			return Letter{}, err
		}
		return b.decode(message)
	})
	return slices.DeleteFunc(letters, func(l Letter) bool { return l.Sequence == 0 }), err
}

// Has reports whether the stream is the one that stored a letter with this number and time, and has not gone back since.
func (b Box) Has(ctx context.Context, sequence uint64, sent time.Time) (bool, error) {
	letters, err := b.At(ctx, []uint64{sequence})
	if err != nil {
		return false, err
	}
	if len(letters) > 0 {
		return letters[0].Time.Equal(sent), nil
	}
	stream, err := b.Client.Stream(ctx, b.Stream)
	if err != nil {
		return false, err
	}
	info := stream.CachedInfo()
	return info.State.LastSeq >= sequence && info.Created.Before(sent), nil
}

// Delete removes letters.
func (b Box) Delete(ctx context.Context, letters []Letter) error {
	stream, err := b.Client.Stream(ctx, b.Stream)
	if err != nil {
		return err
	}
	return seq.Each(ctx, letters, func(ctx context.Context, _ int, letter Letter) error { return stream.DeleteMsg(ctx, letter.Sequence) })
}

func (b Box) decode(message jet.Message) (Letter, error) {
	letter := Letter{Sequence: message.Sequence}
	if json.Unmarshal(message.Data, &letter) != nil || letter.Format != formatVersion {
		return letter, fmt.Errorf("message %d of the stream %s is not a dead letter of version %d; upgrade this build, or remove the message",
			message.Sequence, b.Stream, formatVersion)
	}
	return letter, nil
}
