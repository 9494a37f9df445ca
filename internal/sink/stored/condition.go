package stored

import (
	"context"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
)

// Condition says whether the stream has a load's rows.
type Condition int

// The conditions.
const (
	Whole Condition = iota
	Expired
	Lost
)

// headerWindow is how many messages are fetched ahead when they come without their rows.
const headerWindow = 256

// Examine finds the condition of a load that has ended, by counts and headers alone.
func (s Stream) Examine(ctx context.Context, output jetstream.Stream, load ledger.Load) (Condition, error) {
	if load.Report.Rows == 0 {
		return Whole, nil
	}
	var info *jetstream.StreamInfo
	err := s.Client.Do(ctx, "look up the stream "+s.Name, func(ctx context.Context) (err error) {
		info, err = output.Info(ctx, jetstream.WithSubjectFilter(load.Subject))
		return err
	})
	if err != nil {
		return Lost, err
	}
	whole, err := s.hasEveryRow(ctx, load, info.State.Subjects[load.Subject])
	switch {
	case whole:
		return Whole, nil
	case mayHaveExpired(load, info):
		return Expired, err
	}
	return Lost, err
}

// mayHaveExpired leaves some slack, because a load's start was timed by a worker and its messages by the server.
func mayHaveExpired(load ledger.Load, output *jetstream.StreamInfo) bool {
	maxAge := output.Config.MaxAge
	slack := min(maxAge/10, time.Minute)
	return maxAge > 0 && output.TimeStamp.Sub(load.Started) > maxAge-slack
}

// hasEveryRow goes by the load's subject, since its sequence numbers may have passed to other loads.
func (s Stream) hasEveryRow(ctx context.Context, load ledger.Load, messages uint64) (bool, error) {
	if messages == 0 || load.OneMessage {
		return messages > 0, nil
	}
	var rows int64
	for message, err := range s.headers(ctx, jet.Range{Subject: load.Subject, Through: load.EndSequence}) {
		if err != nil {
			return false, err
		}
		envelope, err := wire.ParseEnvelope(message.Header)
		if err != nil || envelope.FirstRow != rows {
			return false, err
		}
		rows += envelope.Rows
		messages--
		if messages == 0 || envelope.End != "" {
			return envelope.End != "" && rows == load.Report.Rows, nil
		}
	}
	return false, nil
}

// Trace is what a message says of its load.
type Trace struct {
	wire.Envelope
	Object  ledger.Object
	Subject string
	Time    time.Time
}

// traceOf reports false for a message that no worker wrote.
func traceOf(message jet.Message, prefix string) (Trace, bool) {
	envelope, err := wire.ParseEnvelope(message.Header)
	if err != nil {
		return Trace{}, false
	}
	source, err := url.Parse(envelope.Source)
	if err != nil {
		return Trace{}, false
	}
	feed, _, _ := strings.Cut(strings.TrimPrefix(message.Subject, prefix+"."), ".")
	object := ledger.Object{Feed: feed, Bucket: source.Host, Key: strings.TrimPrefix(source.Path, "/")}
	return Trace{envelope, object, message.Subject, message.Time}, true
}

// Oldest returns the trace of the first message under a prefix, if there is one.
func (s Stream) Oldest(ctx context.Context, prefix string) (_ Trace, found bool, err error) {
	message, err := s.Client.Next(ctx, s.Name, prefix+".>", 0)
	trace, found := traceOf(message, prefix)
	return trace, found, err
}

// Ends yields the traces of the end messages after a sequence number. An error is the last thing that it yields.
func (s Stream) Ends(ctx context.Context, prefix string, after uint64) iter.Seq2[Trace, error] {
	return func(yield func(Trace, error) bool) {
		for message, err := range s.headers(ctx, jet.Range{Subject: prefix + ".>", After: after}) {
			trace, _ := traceOf(message, prefix)
			wanted := err != nil || trace.End != ""
			if wanted && !yield(trace, err) {
				return
			}
		}
	}
}

func (s Stream) headers(ctx context.Context, r jet.Range) iter.Seq2[jet.Message, error] {
	r.Stream, r.Window = s.Name, headerWindow
	r.HeadersOnly = true
	return s.Client.Scan(ctx, r)
}
