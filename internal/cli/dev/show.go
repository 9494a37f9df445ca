package dev

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/dustin/go-humanize/english"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/sink/stored"
)

func count(n int64, noun string) string { return english.Plural(int(n), noun, "") }

func (s *session) note(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Notes, render.Safe(fmt.Sprintf(format, args...))) // there is nowhere else to say it
}

// show prints the batches and dead letters that have been stored since it last ran.
func (s *session) show(ctx context.Context) error {
	return errors.Join(
		s.catchUp(ctx, s.cfg.Output.Stream, s.cfg.Output.Prefix, &s.lastBatch, s.showMessage),
		s.catchUp(ctx, s.cfg.DeadLetters.Stream, s.cfg.DeadLetters.Prefix, &s.lastLetter, s.showLetter),
	)
}

func (s *session) catchUp(ctx context.Context, stream, prefix string, last *uint64, show func(jet.Message) error) error {
	for message, err := range s.client.Scan(ctx, jet.Range{Stream: stream, Subject: prefix + ".>", After: *last, Window: 8}) {
		if err != nil {
			return err
		}
		*last = message.Sequence
		if err := show(message); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) showMessage(message jet.Message) error {
	envelope, batches, err := stored.Decode(message)
	if err != nil {
		return err
	}
	if s.Rows == 0 || envelope.FirstRow < s.Rows {
		s.note("")
		s.note("%s -> %s", envelope.Source, message.Subject)
	}
	for before := envelope.FirstRow; batches.Next(); before += batches.Record().NumRows() {
		if err := s.showRows(batches.Record(), before); err != nil {
			return err
		}
	}
	if envelope.End == wire.EndOK {
		s.showEnd(envelope)
	}
	return batches.Err()
}

func (s *session) showRows(batch arrow.Record, before int64) error {
	if s.Rows > 0 {
		if before >= s.Rows {
			return nil
		}
		batch = batch.NewSlice(0, min(batch.NumRows(), s.Rows-before))
	}
	writer, err := render.NewWriter(s.Format, s.Out, batch.Schema())
	if err != nil {
		return err
	}
	return errors.Join(writer.Write(batch), writer.Close())
}

func (s *session) showEnd(end wire.Envelope) {
	s.loads++
	s.rows += end.Report.Rows
	outcome := count(end.Report.Rows, "row")
	if end.Report.Rescued > 0 {
		outcome += fmt.Sprintf(", %d with something in _rescued", end.Report.Rescued)
	}
	if end.Continues != "" {
		outcome += ", added to those before"
	} else if end.Replaces != "" {
		outcome += ", in place of those before"
	}
	if s.Rows > 0 && end.Report.Rows > s.Rows {
		outcome += fmt.Sprintf(" (%d shown; --rows 0 shows all)", s.Rows)
	}
	s.note("%s: ok, %s", end.Source, outcome)
	for i, notice := range end.Report.Notices {
		s.note("  notice: %s", render.Notice(end.Report.Level(i), notice))
	}
}

func (s *session) showLetter(message jet.Message) error {
	var letter deadletter.Letter
	if err := json.Unmarshal(message.Data, &letter); err != nil {
		return err
	}
	if letter.Unclaimed {
		s.unclaimed++
		s.note("%s: dead letter: %s", letter.Source, letter.Reason)
		return nil
	}
	s.failed++
	s.note("%s: failed: %s", letter.Source, letter.Reason)
	return nil
}
