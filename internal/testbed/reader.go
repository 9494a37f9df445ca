package testbed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Table makes a CSV file with the rows from to to-1. Column n counts them, and the others follow from n and salt.
func Table(from, to, salt int) []byte {
	text := []byte("n,check,note\n")
	for n := from; n < to; n++ {
		text = fmt.Appendf(text, "%d,%d,\"row %d, quoted\"\n", n, n*7+salt, n)
	}
	return text
}

func saltOf(n, check int) int { return check - n*7 }

func noteOf(n int) string { return "row " + strconv.Itoa(n) + ", quoted" }

// Load is what the output stream holds on one subject.
type Load struct {
	Subject string
	// Last and Time are those of the last message.
	Last nats.Header
	Time time.Time
	// Messages counts them, Largest is the size of the largest, and Attempts lists who wrote them.
	Messages, Largest int
	Attempts          []string
	Rows              int
	// First and Salt are the arguments of the Table that the rows come from.
	First, Salt int
	// Faults lists what is out of place: gaps, repeats, rows of another table, or messages after the end.
	Faults []string

	sequence uint64 // of the last message
}

// Header returns an Arrowfeed header of the last message.
func (l *Load) Header(name string) string { return l.Last.Get("Arrowfeed-" + name) }

// ID is the last token of the subject.
func (l *Load) ID() string { return l.Subject[strings.LastIndexByte(l.Subject, '.')+1:] }

func (l *Load) fault(format string, args ...any) {
	if len(l.Faults) < 5 {
		l.Faults = append(l.Faults, fmt.Sprintf(format, args...))
	}
}

func (l *Load) take(message *jetstream.RawStreamMsg) {
	if l.Header("End") != "" {
		l.fault("message %d comes after the end", message.Sequence)
	}
	l.Last = message.Header
	l.Time = message.Time
	l.sequence = message.Sequence
	l.Messages++
	l.Largest = max(l.Largest, (&nats.Msg{Header: message.Header, Data: message.Data}).Size())
	if !slices.Contains(l.Attempts, l.Header("Attempt")) {
		l.Attempts = append(l.Attempts, l.Header("Attempt"))
	}
	before := l.Rows
	batches, err := ipc.NewReader(bytes.NewReader(message.Data))
	if err != nil {
		l.fault("message %d: %v", message.Sequence, err)
		return
	}
	for batches.Next() {
		batch := batches.Record()
		if batch.ColumnName(0) == "n" && batch.ColumnName(1) == "check" {
			l.checkTable(batch.Column(0).(*array.Int64), batch.Column(1).(*array.Int64), batch.Column(2).(*array.String))
		}
		l.Rows += int(batch.NumRows())
	}
	headersAgree := l.Header("First-Row") == strconv.Itoa(before) && l.Header("Rows") == strconv.Itoa(l.Rows-before)
	if batches.Err() != nil || !headersAgree {
		l.fault("message %d holds %d rows after %d, but says %s after %s (%v)",
			message.Sequence, l.Rows-before, before, l.Header("Rows"), l.Header("First-Row"), batches.Err())
	}
}

func (l *Load) checkTable(numbers, checks *array.Int64, notes *array.String) {
	for i := range numbers.Len() {
		n := int(numbers.Value(i))
		check := int(checks.Value(i))
		if l.Rows+i == 0 {
			l.First = n
			l.Salt = saltOf(n, check)
		}
		inPlace := n == l.First+l.Rows+i
		intact := saltOf(n, check) == l.Salt && notes.Value(i) == noteOf(n)
		if !inPlace || !intact {
			l.fault("row %d is %d, %d, %q", l.Rows+i, n, check, notes.Value(i))
			return
		}
	}
}

// Each passes every message of a stream to take, in order.
func (b *Bed) Each(name string, take func(*jetstream.RawStreamMsg)) {
	b.T.Helper()
	var stream jetstream.Stream
	b.Retry("the stream "+name+" answers", func(ctx context.Context) (err error) {
		stream, err = b.JS.Stream(ctx, name)
		return err
	})
	last := stream.CachedInfo().State.LastSeq
	for next := uint64(1); next <= last; next++ {
		b.Retry("a message is read", func(ctx context.Context) error {
			message, err := stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(">"))
			if err == nil {
				next = message.Sequence
				take(message)
			} else if errors.Is(err, jetstream.ErrMsgNotFound) {
				next = last
				return nil
			}
			return err
		})
	}
}

// Loads reads the output stream, and returns each source's loads in the order in which they began.
func (b *Bed) Loads() map[string][]*Load {
	b.T.Helper()
	bySubject := map[string]*Load{}
	bySource := map[string][]*Load{}
	b.Each("BATCHES", func(message *jetstream.RawStreamMsg) {
		if bySubject[message.Subject] == nil {
			source := message.Header.Get("Arrowfeed-Source")
			bySubject[message.Subject] = &Load{Subject: message.Subject}
			bySource[source] = append(bySource[source], bySubject[message.Subject])
		}
		bySubject[message.Subject].take(message)
	})
	return bySource
}

// Source is the address of a key that needs no escaping.
func Source(key string) string { return "s3://" + Bucket + "/" + key }

// Violations lists every way in which the stream differs from one ok load per key, of that many rows, each once and in order.
func Violations(loads map[string][]*Load, rowsByKey map[string]int) (violations []string) {
	for key, rows := range rowsByKey {
		found := loads[Source(key)]
		if len(found) != 1 {
			violations = append(violations, fmt.Sprintf("%s has %d loads", key, len(found)))
		} else if l := found[0]; !l.isWholeTable(rows) {
			violations = append(violations, fmt.Sprintf("%s ended %q with %d rows of %d: %q", key, l.Header("End"), l.Rows, rows, l.Faults))
		}
	}
	return violations
}

func (l *Load) isWholeTable(rows int) bool {
	return l.Header("End") == "ok" && l.First == 0 && l.Rows == rows && l.Faults == nil
}

// ExpectOnce waits until every event is settled, and fails the test on any Violations.
func (b *Bed) ExpectOnce(rowsByKey map[string]int) map[string][]*Load {
	b.T.Helper()
	b.Settle()
	loads := b.Loads()
	if violations := Violations(loads, rowsByKey); violations != nil {
		b.T.Fatalf("%q", violations)
	}
	return loads
}

// Letter is a dead letter.
type Letter struct {
	Subject, Source, Reason string
	Event                   json.RawMessage
	Time                    time.Time
}

// Letters reads the dead letters.
func (b *Bed) Letters() (letters []Letter) {
	b.T.Helper()
	b.Each("DEAD", func(message *jetstream.RawStreamMsg) {
		letter := Letter{Subject: message.Subject}
		Must(b.T, json.Unmarshal(message.Data, &letter))
		letters = append(letters, letter)
	})
	return letters
}
