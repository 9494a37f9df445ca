package feed_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"arrowfeed/feed"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
)

var cursor = feed.Query{Feed: "plain", Cursor: "c"}

// elsewhere is the same history, as another program reads it.
func (h history) elsewhere() history {
	conn, err := nats.Connect(h.Client.JS.Conn().ConnectedUrl())
	testbed.Must(h.T, err)
	h.T.Cleanup(conn.Close)
	h.reader, err = feed.NewReader(h.T.Context(), conn, h.Config.Output.Stream)
	testbed.Must(h.T, err)
	return h
}

func TestACursorIsHeldUntilItIsCommittedOrClosed(t *testing.T) {
	h := newHistory(t)
	other := h.elsewhere()
	h.expect(cursor, "")
	h.add("plain", "a")
	first := other.expect(cursor, "a")
	_, err := h.reader.Select(t.Context(), cursor)
	expectError(t, err, feed.ErrCursorHeld)

	first.Close()
	second := h.expect(cursor, "a")
	expectError(t, first.Commit(t.Context()), feed.ErrCursorLost)
	testbed.Must(t, second.Commit(t.Context()))
	h.add("plain", "b")
	testbed.Must(t, other.expect(cursor, "b").Commit(t.Context()))
	expectError(t, second.Next(t.Context()), feed.ErrCursorLost)
}

func TestAFollowerHoldsItsCursorWhileItWaits(t *testing.T) {
	h := newHistory(t)
	follower := h.expect(cursor, "")
	brief, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	expectError(t, follower.Next(brief), context.DeadlineExceeded)
	_, err := h.elsewhere().reader.Select(t.Context(), cursor)
	expectError(t, err, feed.ErrCursorHeld)
	for _, key := range []string{"a", "b"} {
		h.add("plain", key)
		testbed.Must(t, follower.Next(t.Context()))
		testbed.Equal(t, "loads", len(follower.Loads), 1)
		testbed.Must(t, follower.Commit(t.Context()))
	}
	h.elsewhere().expect(cursor, "")
}

func TestAProgramMaySelectAgainAndOnlyOneSelectionCommits(t *testing.T) {
	h := newHistory(t)
	h.add("plain", "a")
	first, second := h.expect(cursor, "a"), h.expect(cursor, "a")
	testbed.Must(t, first.Commit(t.Context()))
	testbed.Must(t, first.Commit(t.Context()))
	expectError(t, second.Commit(t.Context()), feed.ErrCursorLost)
	h.expect(cursor, "")
}

func TestACorrectionNamesALoadThatWasGivenAndNotCommitted(t *testing.T) {
	h := newHistory(t)
	h.add("plain", "a")
	given := h.expect(cursor, "a").Loads[0]
	h.add("plain", "a", "a")
	testbed.Equal(t, "replaced", h.expect(cursor, "a").Loads[0].Replaces, []feed.Replaced{{ID: given.ID, Generation: 1}})
}

func TestAReaderOfTheFirstReleaseSharesACursor(t *testing.T) {
	h := newHistory(t)
	h.add("plain", "a")
	selection := h.expect(cursor, "a")
	head, err := h.Ledger.Head(t.Context())
	testbed.Must(t, err)
	_, err = h.Client.JS.Publish(t.Context(), "$KV.BATCHES_LEDGER.cursors."+ledger.Digest("c", "plain"), fmt.Appendf(nil, `{"format":1,"value":%d}`, head))
	testbed.Must(t, err)
	expectError(t, selection.Commit(t.Context()), feed.ErrCursorLost)
	h.add("plain", "b")
	h.elsewhere().expect(cursor, "b")
}
