package consumer

import (
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/load"
)

// This file decides which event gets the next slot. It sends nothing, and its caller does the locking.

// taskOverhead is about what a held event takes beside its body.
const taskOverhead = 640

// task is an event that this worker holds.
type task struct {
	delivery load.Delivery
	lane     laneKey
	msg      jetstream.Msg
	receipt  receipt
	running  bool
}

func (t *task) bytes() int { return len(t.delivery.Body) + taskOverhead }

// laneKey names events that take their turns together. Backfill has one lane.
type laneKey struct {
	feed, bucket    string
	again, backfill bool
}

type lane struct {
	waiting []*task
	running int
	turn    int // when it last got a slot
}

// queue shares slots evenly among the lanes that have work.
type queue struct {
	slots int
	// several says that fresh events can belong to different lanes.
	several bool
	// mostBytes and mostEvents bound what is held.
	mostBytes, mostEvents int

	held    map[string]*task // by event
	lanes   map[laneKey]*lane
	running int
	again   int // how many of held are redeliveries
	bytes   int
	largest int
	turns   int
}

// heldPerSecond bounds the heartbeats: so many events may be held for each second of ack_wait.
const heldPerSecond = 10_000

func newQueue(slots int, several bool, mostBytes int, ackWait time.Duration) *queue {
	return &queue{
		slots: slots, several: several, mostBytes: mostBytes, mostEvents: int(ackWait.Seconds() * heldPerSecond),
		held: map[string]*task{}, lanes: map[laneKey]*lane{}, largest: taskOverhead,
	}
}

// add takes only the new way to answer from an event that is here already. One comes back when heartbeats were lost.
func (q *queue) add(t *task) {
	if earlier := q.held[t.delivery.Event]; earlier != nil {
		earlier.msg = t.msg
		return
	}
	q.held[t.delivery.Event] = t
	q.bytes += t.bytes()
	q.largest = max(q.largest, t.bytes())
	if t.lane.again {
		q.again++
	}
	if q.lanes[t.lane] == nil {
		q.lanes[t.lane] = &lane{turn: q.turns}
	}
	l := q.lanes[t.lane]
	l.waiting = append(l.waiting, t)
}

// next gives a slot to the lane that has the fewest, or returns nil.
func (q *queue) next() *task {
	var best *lane
	for key, l := range q.lanes {
		if len(l.waiting) > 0 && q.mayStart(key) && (best == nil || l.goesBefore(best)) {
			best = l
		}
	}
	if best == nil {
		return nil
	}
	t := best.waiting[0]
	best.waiting[0] = nil
	best.waiting = best.waiting[1:]
	t.running = true
	q.running++
	q.turns++
	best.running++
	best.turn = q.turns + 1 // after a lane that comes now
	return t
}

func (l *lane) goesBefore(other *lane) bool {
	if l.running != other.running {
		return l.running < other.running
	}
	return l.turn < other.turn
}

// contested reports whether an event further back in the stream could have a better claim to a slot.
func (q *queue) contested() bool { return q.several || q.again > 0 }

// spare is the number of free slots that any event may take. The last is kept, because slow files cannot be stopped.
func (q *queue) spare() int {
	free := q.slots - q.running
	if q.contested() && q.slots > 1 {
		return max(free-1, 0)
	}
	return free
}

func (q *queue) mayStart(key laneKey) bool {
	switch {
	case q.running == q.slots:
		return false
	case q.spare() > 0, key.backfill:
		return true
	case key.again:
		fresh := laneKey{feed: key.feed, bucket: key.bucket}
		return q.runningIn(key)+q.runningIn(fresh) == 0
	}
	return !q.several || q.runningIn(key) == 0
}

func (q *queue) runningIn(key laneKey) int {
	if l := q.lanes[key]; l != nil {
		return l.running
	}
	return 0
}

// finish frees the slot of a task that next has returned.
func (q *queue) finish(t *task) {
	q.running--
	q.lanes[t.lane].running--
	q.forget(t)
}

func (q *queue) forget(t *task) {
	delete(q.held, t.delivery.Event)
	q.bytes -= t.bytes()
	if t.lane.again {
		q.again--
	}
	if len(q.held) == 0 {
		q.largest = taskOverhead
	}
	if l := q.lanes[t.lane]; l != nil && l.running == 0 && len(l.waiting) == 0 {
		delete(q.lanes, t.lane)
	}
}

// shed gives up the later part of each lane's waiting events: one in so many, rounded up.
func (q *queue) shed(oneIn int) (shed []*task) {
	for _, l := range q.lanes {
		kept := len(l.waiting) * (oneIn - 1) / oneIn
		shed = append(shed, l.waiting[kept:]...)
		l.waiting = slices.Delete(l.waiting, kept, len(l.waiting))
	}
	for _, t := range shed {
		q.forget(t)
	}
	return shed
}

func (q *queue) waiting() int { return len(q.held) - q.running }

// ahead is how many live events to pull although they may have to wait.
func (q *queue) ahead() int {
	const batch = 256
	room := min((q.mostBytes-q.bytes)/q.largest, q.mostEvents-len(q.held))
	switch {
	case q.several:
		return max(min(room, batch), 0)
	case q.again > 0 && !q.freshWaiting():
		// The server sends redeliveries first, so fresh events are found only behind them.
		return max(min(room, q.slots), 0)
	}
	return 0
}

func (q *queue) freshWaiting() bool {
	for key, l := range q.lanes {
		if !key.again && len(l.waiting) > 0 {
			return true
		}
	}
	return false
}

// backfillRoom is how many backfill events could start now.
func (q *queue) backfillRoom() int {
	share := max(q.slots*3/4, 1)
	return min(q.spare(), share-q.runningIn(laneKey{backfill: true}))
}
