package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/retry"
)

var (
	// ErrCursorHeld means that a living reader holds the cursor.
	ErrCursorHeld = errors.New("another reader holds the cursor")
	// ErrCursorLost means that the cursor is not as this reader left it.
	ErrCursorLost = errors.New("the cursor was taken over, moved or reset meanwhile")
)

const (
	renewEvery = time.Second
	lookEvery  = 100 * time.Millisecond
	// holdLasts is how long a hold that is not renewed keeps others out.
	holdLasts = 7 * time.Second
)

var thisProcess = rand.Text()

// Holder is one turn at a cursor.
type Holder struct {
	Turn  string    `json:"turn"`
	Host  string    `json:"host"`
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
}

func (h Holder) String() string { return fmt.Sprintf("process %d on %s", h.PID, h.Host) }

// Held reports whether a reader seems to be alive. It trusts this machine's clock, so it is only for showing.
func (c Cursor) Held() bool { return c.Holder.Turn != "" && time.Since(c.Written) < holdLasts }

// reader stands for the connection, since a program may give up a hold without saying so, and ask again.
func (l *Ledger) reader() string { return Digest(thisProcess, fmt.Sprintf("%p", l.client.JS.Conn())) }

// whenFree calls write, again if that conflicts, once no other reader holds a cursor. It watches a holder until that
// shows life or has been silent for too long. Silence is counted in looks, so neither a clock nor an outage ends a hold.
func (l *Ledger) whenFree(ctx context.Context, id string, write func(Cursor) error) error {
	var watched Cursor
	var silence time.Duration
	for {
		cursor, err := l.Cursor(ctx, id)
		if err != nil {
			return err
		}
		if cursor.Holder.Turn != watched.Holder.Turn {
			watched, silence = cursor, 0
		}
		heldByOther := cursor.Holder.Turn != "" && cursor.Reader != l.reader()
		switch {
		case heldByOther && cursor.sequence != watched.sequence:
			return fmt.Errorf("%w %q: %s, since %s; let it end, or use another name",
				ErrCursorHeld, cursor.Name, cursor.Holder, cursor.Holder.Since.Format(time.RFC3339))
		case heldByOther && silence < holdLasts:
			silence += lookEvery
			if err := retry.Sleep(ctx, lookEvery); err != nil {
				return err
			}
		default:
			if err := write(cursor); !errors.Is(err, jet.ErrConflict) {
				return err
			}
		}
	}
}

// Hold is a reader's use of a cursor. While it is taken, it is renewed in the background.
type Hold struct {
	ledger         *Ledger
	id, name, feed string

	mu       sync.Mutex
	revision uint64 // at which this reader found or left the cursor
	turn     string // "" unless the cursor is taken
}

// TakeCursor holds a cursor, and returns it as it was found.
func (l *Ledger) TakeCursor(ctx context.Context, name, feed string) (hold *Hold, found Cursor, err error) {
	hold = &Hold{ledger: l, id: CursorID(name, feed), name: name, feed: feed}
	err = l.whenFree(ctx, hold.id, func(cursor Cursor) error {
		found = cursor
		hold.revision = cursor.Revision
		return hold.begin(ctx, cursor)
	})
	return hold, found, err
}

// TakeAgain holds the cursor if it was let go, and still stands where it was left.
func (h *Hold) TakeAgain(ctx context.Context) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.turn != "" {
		return nil
	}
	return h.ledger.whenFree(ctx, h.id, func(cursor Cursor) error {
		if cursor.Revision != h.revision {
			return h.lost()
		}
		return h.begin(ctx, cursor)
	})
}

func (h *Hold) begin(ctx context.Context, cursor Cursor) error {
	host, _ := os.Hostname() // it is only shown
	cursor.Name, cursor.Feed = h.name, h.feed
	cursor.Reader = h.ledger.reader()
	cursor.Holder = Holder{Turn: rand.Text(), Host: host, PID: os.Getpid(), Since: time.Now().UTC()}
	if err := h.ledger.putCursor(ctx, cursor); err != nil {
		return err
	}
	h.turn = cursor.Holder.Turn
	go h.keepAlive(cursor.Holder.Turn)
	return nil
}

func (h *Hold) keepAlive(turn string) {
	for range time.Tick(renewEvery) {
		if !h.renew(turn) {
			return
		}
	}
}

// renew reports whether a turn goes on, as it does through an outage.
func (h *Hold) renew(turn string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.turn != turn {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*renewEvery)
	defer cancel()
	err := h.ledger.changeCursor(ctx, h.id, h.checkTurn)
	if errors.Is(err, ErrCursorLost) || errors.Is(err, nats.ErrConnectionClosed) {
		h.turn = ""
	}
	return h.turn != ""
}

func (h *Hold) checkTurn(cursor *Cursor) error {
	if cursor.Holder.Turn != h.turn {
		return h.lost()
	}
	return nil
}

func (h *Hold) lost() error {
	return fmt.Errorf("%q: %w; read again to go on from where it stands", h.name, ErrCursorLost)
}

// Offer records that the reader is being given the loads up to a revision. It fails if the cursor was lost.
func (h *Hold) Offer(ctx context.Context, revision uint64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ledger.changeCursor(ctx, h.id, func(cursor *Cursor) error {
		if cursor.Reader != h.ledger.reader() || cursor.Revision != h.revision {
			return h.lost()
		}
		cursor.Offered = max(cursor.Offered, revision)
		return nil
	})
}

// Move moves the cursor forward and, unless it is to be kept, lets it go. It fails if the cursor was lost.
func (h *Hold) Move(ctx context.Context, to uint64, keep bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	to = max(to, h.revision)
	if to == h.revision && h.turn == "" {
		return nil
	}
	err := h.ledger.changeCursor(ctx, h.id, func(cursor *Cursor) error {
		// It is there already if the answer to an earlier try was lost.
		if cursor.Reader != h.ledger.reader() || cursor.Revision != h.revision && cursor.Revision != to {
			return h.lost()
		}
		cursor.Revision = to
		if !keep {
			cursor.Holder = Holder{}
		}
		return nil
	})
	if err != nil {
		return err
	}
	h.revision = to
	if !keep {
		h.turn = ""
	}
	return nil
}

// Release lets the cursor go where it stands.
func (h *Hold) Release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.turn == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*renewEvery)
	defer cancel()
	_ = h.ledger.changeCursor(ctx, h.id, func(cursor *Cursor) error { // if it fails, the hold lapses
		err := h.checkTurn(cursor)
		cursor.Holder = Holder{}
		return err
	})
	h.turn = ""
}
