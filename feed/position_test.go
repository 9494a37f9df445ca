package feed_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed"
	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
	"arrowfeed/internal/testbed/past"
)

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// history is a ledger, and a reader of it.
type history struct {
	past.Past
	reader *feed.Reader
}

func newHistory(t *testing.T) history {
	t.Parallel()
	p := past.New(t)
	testbed.Must(t, p.Ledger.Identify(t.Context()))
	reader, err := feed.NewReader(t.Context(), p.Client.JS.Conn(), p.Config.Output.Stream)
	testbed.Must(t, err)
	return history{p, reader}
}

func (h history) add(feed string, keys ...string) {
	for _, key := range keys {
		h.Load(ledger.Object{Feed: feed, Bucket: past.Bucket, Key: key}, wire.EndOK, "", wire.Report{})
	}
}

// expect selects, and checks the keys of the loads.
func (h history) expect(query feed.Query, want string) *feed.Selection {
	h.T.Helper()
	selection, err := h.reader.Select(h.T.Context(), query)
	testbed.Must(h.T, err)
	var keys []string
	for _, load := range selection.Loads {
		keys = append(keys, strings.TrimPrefix(load.Source, "s3://b/"))
	}
	testbed.Equal(h.T, "loads", strings.Join(keys, " "), want)
	return selection
}

// after goes through text, as a stored position does.
func after(t *testing.T, selection *feed.Selection) feed.Query {
	text, err := selection.Position().MarshalText()
	testbed.Must(t, err)
	query := feed.Query{Feed: "plain"}
	testbed.Must(t, query.After.UnmarshalText(text))
	return query
}

// backUp returns what puts the ledger back as it is, with the same revisions.
func (h history) backUp() (restore func()) {
	ctx, js := h.T.Context(), h.Client.JS
	stream, err := js.Stream(ctx, ledger.Stream(h.Config.Output.Stream))
	testbed.Must(h.T, err)
	var records []*jetstream.RawStreamMsg
	for revision := range stream.CachedInfo().State.LastSeq {
		record, err := stream.GetMsg(ctx, revision+1)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			record, err = &jetstream.RawStreamMsg{Subject: "$KV.BATCHES_LEDGER.gap"}, nil
		}
		testbed.Must(h.T, err)
		records = append(records, record)
	}
	return func() {
		h.emptyLedger()
		for _, record := range records {
			_, err := js.Publish(ctx, record.Subject, record.Data)
			testbed.Must(h.T, err)
		}
	}
}

func (h history) emptyLedger() {
	ctx, js := h.T.Context(), h.Client.JS
	stream, err := js.Stream(ctx, ledger.Stream(h.Config.Output.Stream))
	testbed.Must(h.T, err)
	testbed.Must(h.T, js.DeleteStream(ctx, stream.CachedInfo().Config.Name))
	_, err = js.CreateStream(ctx, stream.CachedInfo().Config)
	testbed.Must(h.T, err)
}

var plain = feed.Query{Feed: "plain"}

func TestAPositionGivesWhatEndedAfterIt(t *testing.T) {
	h := newHistory(t)
	h.add("plain", "a", "b")
	running := h.Load(ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: "slow"}, ledger.Running, "", wire.Report{})
	first := after(t, h.expect(plain, "a b"))
	h.expect(first, "")
	h.End(running, wire.EndOK, wire.Report{})
	h.add("plain", "b")
	second := h.expect(first, "b slow")
	testbed.Equal(t, "replaced", len(second.Loads[0].Replaces), 1)
	testbed.Equal(t, "covered before", first.After.Covers(second.Loads[0]), false)
	testbed.Equal(t, "covered after", second.Position().Covers(second.Loads[0]), true)
	h.expect(after(t, second), "")
}

func TestAPositionNoticesAnotherLedger(t *testing.T) {
	for name, change := range map[string]func(h history, restore func()){
		"new": func(h history, _ func()) {
			h.emptyLedger()
			testbed.Must(h.T, h.Ledger.Identify(h.T.Context()))
			h.add("plain", "a", "b", "c")
		},
		"restored": func(_ history, restore func()) { restore() },
		"restored, and written up to the same revision": func(h history, restore func()) {
			restore()
			h.add("plain", "b")
		},
		"restored, and written further": func(h history, restore func()) {
			restore()
			h.add("plain", "b", "b", "c")
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			h.add("plain", "a")
			restore := h.backUp()
			h.add("plain", "b")
			selection := h.expect(plain, "a b")
			change(h, restore)
			_, err := h.reader.Select(t.Context(), after(t, selection))
			expectError(t, err, feed.ErrLedgerChanged)
			expectError(t, selection.Next(t.Context()), feed.ErrLedgerChanged)
		})
	}
}

func TestAQuietFeedSkipsNothingAfterARestoreThatTookOnlyOthersLoads(t *testing.T) {
	h := newHistory(t)
	h.add("plain", "a")
	restore := h.backUp()
	h.add("kept", "x", "y", "z")
	query := after(t, h.expect(plain, "a"))
	restore()
	h.add("plain", "b")
	h.add("kept", "x", "y", "z")
	h.expect(query, "b")
}

func TestAQuietFeedCostsNoMoreBesideABusyOne(t *testing.T) {
	h := newHistory(t)
	h.add("plain", "a")
	query := after(t, h.expect(plain, "a"))
	costAfter := func(loads int) uint64 {
		for i := range loads {
			h.add("kept", fmt.Sprint(i))
		}
		return h.Received(func() { h.expect(query, "") })
	}
	if short, long := costAfter(5), costAfter(200); long > short*3/2 {
		t.Errorf("it received %d bytes, and then %d", short, long)
	}
}

func TestMistakesCanBeToldApart(t *testing.T) {
	h := newHistory(t)
	position := h.expect(plain, "").Position()
	_, err := h.reader.Select(t.Context(), feed.Query{Feed: "kept", After: position})
	expectError(t, err, feed.ErrOtherFeed)
	_, err = h.reader.Select(t.Context(), feed.Query{Feed: "plain", After: position, Cursor: "c"})
	expectError(t, err, feed.ErrBadQuery)
	for _, text := range []string{"17", `{"format":2}`, `{"feed":"plain"}`} {
		expectError(t, position.UnmarshalText([]byte(text)), feed.ErrBadPosition)
	}
	_, err = feed.NewReader(t.Context(), h.Client.JS.Conn(), "ELSEWHERE")
	expectError(t, err, feed.ErrNoStream)
	testbed.Must(t, h.Client.JS.DeleteStream(t.Context(), ledger.Stream(h.Config.Output.Stream)))
	_, err = h.reader.Select(t.Context(), plain)
	expectError(t, err, feed.ErrNoStream)
}
