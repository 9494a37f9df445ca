// Package stored reads the rows of a finished load back from the output stream.
package stored

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
)

var (
	// ErrExpired means that the stream no longer holds a load's first rows. None were returned.
	ErrExpired = errors.New("its rows have expired or were removed from the stream")
	// ErrCut means that a load broke off after some of its rows had been returned.
	ErrCut = errors.New("some of its messages were removed from the stream")
)

// window is how many messages of a load are fetched ahead.
const window = 8

// fetch waits for a message that is on its way, and gives the same answer each time.
type fetch func() (jet.Message, error)

// Stream is an output stream.
type Stream struct {
	Client jet.Client
	Name   string

	ahead map[uint64]fetch // by sequence number
}

// Prefetch starts fetching those of the loads that are one message, and forgets
// any asked for before. A Stream that it is called on is not safe for concurrent use.
func (s *Stream) Prefetch(ctx context.Context, loads []*ledger.Load) {
	ahead := map[uint64]fetch{}
	for _, load := range loads {
		sequence := load.EndSequence
		if started := s.ahead[sequence]; started != nil {
			ahead[sequence] = started
		} else if load.OneMessage {
			ahead[sequence] = s.startFetch(ctx, sequence)
		}
	}
	s.ahead = ahead
}

func (s *Stream) startFetch(ctx context.Context, sequence uint64) fetch {
	result := sync.OnceValues(func() (jet.Message, error) { return s.Client.At(ctx, s.Name, sequence) })
	go func() { _, _ = result() }() // end takes the result
	return result
}

// Batches yields a load's batches in order, each valid until the next. A load
// that has lost its first rows yields only ErrExpired.
func (s Stream) Batches(ctx context.Context, load ledger.Load) iter.Seq2[arrow.Record, error] {
	return func(yield func(arrow.Record, error) bool) {
		take := func(batch arrow.Record) bool { return yield(batch, nil) }
		if err := s.read(ctx, load, take); err != nil {
			yield(nil, fmt.Errorf("%s, generation %d: %w", load.Source(), load.Generation, err))
		}
	}
}

func (s Stream) read(ctx context.Context, load ledger.Load, take func(arrow.Record) bool) error {
	if load.Report.Rows == 0 {
		return nil
	}
	var rows int64
	for message, err := range s.messages(ctx, load) {
		if err != nil {
			return err
		}
		envelope, batches, err := Decode(message)
		if err != nil {
			return err
		}
		if envelope.FirstRow != rows {
			break
		}
		for batches.Next() {
			rows += batches.Record().NumRows()
			if !take(batches.Record()) {
				return nil
			}
		}
		if err := batches.Err(); err != nil {
			return err
		}
	}
	switch rows {
	case load.Report.Rows:
		return nil
	case 0:
		return ErrExpired
	}
	return fmt.Errorf("%w, after row %d of %d; replay the object", ErrCut, rows, load.Report.Rows)
}

// messages spares a load of one message the cost of a consumer.
func (s Stream) messages(ctx context.Context, load ledger.Load) iter.Seq2[jet.Message, error] {
	if !load.OneMessage {
		return s.Client.Scan(ctx, jet.Range{Stream: s.Name, Subject: load.Subject, Through: load.EndSequence, Window: window})
	}
	return func(yield func(jet.Message, error) bool) { yield(s.end(ctx, load)) }
}

func (s Stream) end(ctx context.Context, load ledger.Load) (jet.Message, error) {
	if started := s.ahead[load.EndSequence]; started != nil {
		if message, err := started(); err == nil && message.Subject == load.Subject {
			return message, nil
		}
	}
	message, err := s.Client.At(ctx, s.Name, load.EndSequence)
	if err == nil && message.Subject != load.Subject {
		err = ErrExpired
	}
	return message, err
}

// Schema returns the schema that a load ended with, which is its widest.
func (s Stream) Schema(ctx context.Context, load ledger.Load) (*arrow.Schema, error) {
	message, err := s.end(ctx, load)
	if err != nil {
		return nil, err
	}
	_, batches, err := Decode(message)
	if err != nil {
		return nil, err
	}
	return batches.Schema(), nil
}

// Decode opens one message.
func Decode(message jet.Message) (wire.Envelope, *ipc.Reader, error) {
	envelope, err := wire.ParseEnvelope(message.Header)
	if err != nil {
		return envelope, nil, err
	}
	batches, err := ipc.NewReader(bytes.NewReader(message.Data))
	return envelope, batches, err
}

// Union merges the schemas of batches. Where types cannot be widened to agree, the first wins.
func Union(schemas ...*arrow.Schema) (union schema.Schema, err error) {
	for _, s := range schemas {
		columns, err := schema.FromArrow(s)
		if err != nil {
			return nil, err
		}
		if union, err = schema.Union(union, columns); err != nil {
			return nil, err
		}
	}
	return union, nil
}
