package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/nats-io/nats.go"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/schema"
)

// headerSlack covers the fence's header, the schema id and the digits of the row counts.
const headerSlack = 192

// fill is how full a message is meant to be, so that rows a little larger than the last still fit.
const fill = 0.98

// OversizeError says that one row fits no message. Trying again does not help.
type OversizeError struct {
	Row int64 // of the load, from 1
	// Bytes includes SchemaBytes.
	Bytes, SchemaBytes, Room int
}

func (e *OversizeError) Error() string {
	return fmt.Sprintf("row %d takes %d bytes, %d of them for the schema, and a message has room for %d; "+
		"raise max_payload on the NATS server, and max_msg_size on the output stream if it has one",
		e.Row, e.Bytes, e.SchemaBytes, e.Room)
}

// Link is where an attempt joins a load's chain.
type Link struct {
	Subject string
	Load    wire.Load
	Attempt string
	After   Tail
	// Stored is told of each message that this attempt stores.
	Stored func(rows int64, took time.Duration)
}

// Chain publishes one attempt's messages. It keeps one in flight while the
// caller prepares the next. It is not safe for concurrent use.
type Chain struct {
	output   *Output
	link     Link
	encoder  *encoder
	rows     int64 // of the load, sent or stored
	rowBytes float64
	inFlight chan struct{}

	// The message in flight sets these.
	tail Tail
	err  error
}

// Chain starts publishing after a load's tail.
func (o *Output) Chain(link Link) *Chain {
	return &Chain{output: o, link: link, tail: link.After, rows: link.After.Stored()}
}

// Append publishes a batch, cut to fit, and has finished with its memory on
// return. A row that fits no message gives a *OversizeError.
func (c *Chain) Append(ctx context.Context, batch arrow.Record) error {
	last, rows, err := c.sendAllButLast(ctx, batch)
	if err != nil || last == nil {
		return err
	}
	return c.send(ctx, last, c.envelope(rows))
}

// End publishes the last rows, of which there may be none, and the outcome. It returns once all is stored.
func (c *Chain) End(ctx context.Context, batch arrow.Record, end string, summary wire.Report) (Tail, error) {
	last, rows, err := c.sendAllButLast(ctx, batch)
	if err != nil {
		return Tail{}, err
	}
	summary = summary.Within(min(wire.MaxReportBytes, c.output.limit()/8))
	summary.Rows = c.rows + rows
	closing := func(rows int64) wire.Envelope {
		envelope := c.envelope(rows)
		envelope.End = end
		envelope.Report = summary
		return envelope
	}
	room := c.room(closing(rows))
	if last != nil && last.size > room {
		if err := c.send(ctx, last, c.envelope(rows)); err != nil {
			return Tail{}, err
		}
		last, rows = nil, 0
	}
	if last == nil {
		if last, err = c.withoutRows(batch, room); err != nil {
			return Tail{}, err
		}
	}
	if err := c.send(ctx, last, closing(rows)); err != nil {
		return Tail{}, err
	}
	err = c.Wait()
	return c.tail, err
}

// Try gives the *OversizeError that Append would, and publishes nothing.
func (c *Chain) Try(batch arrow.Record) error {
	trial := Chain{output: c.output, link: c.link, rows: c.rows}
	trial.use(batch.Schema())
	for from := int64(0); from < batch.NumRows(); {
		piece, rows, err := trial.cut(batch, from)
		if err != nil {
			return err
		}
		piece.release()
		from += rows
		trial.rows += rows
	}
	return nil
}

// Tail is the last message that is stored. Call Wait first.
func (c *Chain) Tail() Tail { return c.tail }

// Wait returns when no message is in flight.
func (c *Chain) Wait() error {
	if c.inFlight != nil {
		<-c.inFlight
	}
	return c.err
}

func (c *Chain) envelope(rows int64) wire.Envelope {
	return wire.Envelope{Load: c.link.Load, Attempt: c.link.Attempt, FirstRow: c.rows, Rows: rows}
}

func (c *Chain) room(envelope wire.Envelope) int {
	room := c.output.limit() - headerSlack
	for name, values := range envelope.Header() {
		room -= len(name) + len(values[0]) + len(": \r\n")
	}
	return room
}

func (c *Chain) use(s *arrow.Schema) {
	if c.encoder == nil || c.encoder.schema != s {
		c.encoder = newEncoder(s, c.output.compression)
	}
}

// withoutRows encodes the body of an end message, with as much of a schema as fits.
func (c *Chain) withoutRows(batch arrow.Record, room int) (*body, error) {
	if batch != nil {
		c.use(batch.Schema())
	}
	empty := bodies.Get().(*body)
	if c.encoder != nil {
		if err := c.encoder.encode(empty, nil, room); err != nil || empty.fits() {
			return empty, err
		}
	}
	c.use(schema.Schema{}.Arrow())
	return empty, c.encoder.encode(empty, nil, usualBytes)
}

// sendAllButLast returns the last piece of a batch unsent, so that it can carry the load's end.
func (c *Chain) sendAllButLast(ctx context.Context, batch arrow.Record) (*body, int64, error) {
	if batch == nil || batch.NumRows() == 0 {
		return nil, 0, nil
	}
	c.use(batch.Schema())
	var from int64
	for {
		piece, rows, err := c.cut(batch, from)
		from += rows
		if err != nil || from == batch.NumRows() {
			return piece, rows, err
		}
		if err := c.send(ctx, piece, c.envelope(rows)); err != nil {
			return nil, 0, err
		}
	}
}

// cut encodes as many rows as fit a message, going by the size of the rows before.
func (c *Chain) cut(batch arrow.Record, from int64) (*body, int64, error) {
	piece := bodies.Get().(*body)
	most := c.room(c.envelope(0))
	for rows := batch.NumRows() - from; ; rows-- {
		room := min(most, usualBytes+len(c.encoder.preamble))
		if c.rowBytes > 0 {
			expected := int64(fill * float64(room-len(c.encoder.preamble)) / c.rowBytes)
			rows = min(rows, max(1, expected))
		}
		slice := batch
		if rows < batch.NumRows() {
			slice = batch.NewSlice(from, from+rows)
		}
		if err := c.encoder.encode(piece, slice, room); err != nil {
			return nil, 0, err
		}
		c.rowBytes = float64(piece.size-len(c.encoder.preamble)) / float64(rows)
		if piece.fits() {
			return piece, rows, nil
		}
		if rows == 1 {
			return piece, 1, c.encodeLarge(piece, slice, most)
		}
	}
}

// encodeLarge is for a row that a piece has only measured. It is copied once, and only if it fits.
func (c *Chain) encodeLarge(piece *body, row arrow.Record, most int) error {
	if piece.size > most {
		return &OversizeError{Row: c.rows + 1, Bytes: piece.size, SchemaBytes: len(c.encoder.preamble), Room: most}
	}
	// The message in flight may be as large.
	if err := c.Wait(); err != nil {
		return err
	}
	piece.bytes = make([]byte, 0, piece.size)
	return c.encoder.encode(piece, row, most)
}

func (c *Chain) send(ctx context.Context, piece *body, envelope wire.Envelope) error {
	if err := c.Wait(); err != nil {
		return err
	}
	envelope.Schema = c.encoder.id
	c.rows += envelope.Rows
	stored := make(chan struct{})
	c.inFlight = stored
	publish := func() {
		defer close(stored)
		defer piece.release()
		began := time.Now()
		msg := &nats.Msg{Subject: c.link.Subject, Header: envelope.Header(), Data: piece.bytes}
		sequence, err := c.output.store(ctx, msg, c.tail.Sequence)
		if errors.Is(err, jet.ErrTooLarge) { // the limit was lowered; the next attempt cuts to the new one
			err = cmp.Or(c.output.readLimit(ctx), err)
		}
		c.err = err
		if err == nil {
			c.tail = Tail{envelope, sequence, time.Now()}
			c.link.Stored(envelope.Rows, c.tail.Time.Sub(began))
		}
	}
	if envelope.End != "" {
		publish()
	} else {
		go publish()
	}
	return nil
}
