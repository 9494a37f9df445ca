package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"arrowfeed/internal/base/spool"
	"arrowfeed/internal/retry"
)

const (
	partBytes      = 4 << 20
	partsPerObject = 12
	// slowPart is the wait for one part's worth of bytes (200 MB/s) beyond which more connections pay.
	slowPart = 20 * time.Millisecond
	// crowd is the number of large objects that together have connections enough. Their waits are mostly for a core.
	crowd      = 8
	largeBytes = 2 * partBytes
)

// Reader streams one version of an object. It uses one connection until that
// proves slow, and then reads parts ahead over several.
type Reader struct {
	Info

	ctx    context.Context
	cancel context.CancelFunc
	store  *Store

	mu        sync.Mutex        // lets Close wait for a Read
	taken     *io.SectionReader // was read to find the size, and comes before direct
	direct    *span             // comes before the parts
	parts     []*part
	scheduled int64 // where the last span or part ends
	measured  int
	waited    time.Duration

	// noRanges says that the store has failed to serve a range of this object.
	noRanges atomic.Bool
	copying  sync.Mutex
	copied   *spool.Spool // all of the object, if ranges of it had to be read without them

	// gave and failed tell whether the object counts as served.
	gave, failed atomic.Bool
}

// Open starts reading what ref pins, or else what the store holds now.
func (s *Store) Open(ctx context.Context, ref Ref) (*Reader, error) {
	r := &Reader{store: s, Info: Info{ref, unknownSize}}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.direct = r.stream(0)
	r.direct.pace.spare = false // nothing is lost by giving up before the first bytes
	var length *int64
	err := s.ask(ctx, ref, func() error {
		response, err := r.direct.request("")
		if err != nil {
			return err
		}
		length = response.ContentLength
		r.Info = describe(ref, response.ETag, response.VersionId, length)
		if r.ETag == "" {
			return retry.Final(fmt.Errorf("%w: it sent no ETag, so versions cannot be told apart; check any proxy in front of the store", ErrRefused))
		}
		return nil
	})
	r.direct.ref = r.Ref
	if err == nil && length == nil {
		err = r.findSize()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.direct.size = r.Size
	r.direct.end = r.Size
	r.scheduled = r.Size
	if r.Size > largeBytes {
		s.large.Add(1)
		context.AfterFunc(r.ctx, func() { s.large.Add(-1) })
	}
	return r, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.note(r.read(p))
}

func (r *Reader) note(n int, err error) (int, error) {
	if n > 0 {
		r.gave.Store(true)
	}
	if err != nil && err != io.EOF {
		r.failed.Store(true)
	}
	return n, err
}

func (r *Reader) read(p []byte) (int, error) {
	if r.taken != nil {
		if n, err := io.ReadAtLeast(r.taken, p, min(len(p), 1)); err != io.EOF {
			return n, err
		}
		r.taken = nil
	}
	if r.direct.pos < r.direct.end {
		return r.readDirect(p)
	}
	r.direct.disconnect()
	r.readAhead()
	switch {
	case len(r.parts) > 0:
		return r.readPart(p)
	case r.scheduled == r.Size:
		return 0, io.EOF
	}
	// Other objects hold all the buffers.
	return r.readRest(r.scheduled, p)
}

// readRest goes back to one connection.
func (r *Reader) readRest(from int64, p []byte) (int, error) {
	r.direct = r.stream(from)
	r.scheduled = r.Size
	return r.readDirect(p)
}

// ReadAt reads the same version with a request of its own, and leaves the stream where it is.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if !r.noRanges.Load() {
		n, err := r.readRange(p, offset)
		if !errors.Is(err, errNoRanges) {
			return r.note(n, err)
		}
		r.noRanges.Store(true)
	}
	return r.note(r.readCopy(p, offset))
}

func (r *Reader) readRange(p []byte, offset int64) (int, error) {
	wanted := r.span(offset, min(offset+int64(len(p)), r.Size))
	defer wanted.disconnect()
	n, err := io.ReadFull(wanted, p[:max(wanted.end-offset, 0)])
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (r *Reader) span(from, to int64) *span {
	return &span{ctx: r.ctx, store: r.store, ref: r.Ref, size: r.Size, pos: from, end: to, pace: r.store.newPace()}
}

// stream is a span to the object's end, which does without ranges if it must.
func (r *Reader) stream(from int64) *span {
	rest := r.span(from, r.Size)
	rest.skips = true
	return rest
}

func (r *Reader) readDirect(p []byte) (int, error) {
	began := time.Now()
	n, err := r.direct.Read(p)
	r.waited += time.Since(began)
	r.measured += n
	if r.measured < partBytes {
		return n, err
	}
	if r.partsWouldPay() {
		r.switchToParts()
	}
	r.measured, r.waited = 0, 0
	return n, err
}

func (r *Reader) partsWouldPay() bool {
	left := r.direct.end - r.direct.pos
	return r.waited > slowPart && left > largeBytes && r.store.large.Load() < crowd && !r.noRanges.Load()
}

// switchToParts leaves the direct span one more part's worth, unless no buffer is free.
func (r *Reader) switchToParts() {
	handOver := r.direct.pos + partBytes
	r.scheduled = handOver
	r.readAhead()
	if len(r.parts) > 0 {
		r.direct.end = handOver
	} else {
		r.scheduled = r.Size
	}
}

type part struct {
	from   int64
	buffer *[partBytes]byte
	unread []byte
	err    error
	done   chan struct{}
}

func (r *Reader) readAhead() {
	for len(r.parts) < partsPerObject && r.scheduled < r.Size {
		buffer := r.store.parts.tryTake()
		if buffer == nil {
			return
		}
		source := r.span(r.scheduled, min(r.scheduled+partBytes, r.Size))
		next := &part{from: source.pos, buffer: buffer, unread: buffer[:source.end-source.pos], done: make(chan struct{})}
		r.parts = append(r.parts, next)
		r.scheduled = source.end
		go func() {
			defer close(next.done)
			defer source.disconnect()
			_, next.err = io.ReadFull(source, next.unread)
		}()
	}
}

func (r *Reader) readPart(p []byte) (int, error) {
	first := r.parts[0]
	<-first.done
	if errors.Is(first.err, errNoRanges) {
		r.noRanges.Store(true)
		r.dropParts()
		return r.readRest(first.from, p)
	}
	if first.err != nil {
		return 0, first.err
	}
	n := copy(p, first.unread)
	first.unread = first.unread[n:]
	if len(first.unread) == 0 {
		r.store.parts.give(first.buffer)
		r.parts = r.parts[1:]
	}
	return n, nil
}

func (r *Reader) dropParts() {
	for _, unused := range r.parts {
		<-unused.done
		r.store.parts.give(unused.buffer)
	}
	r.parts = nil
}

// Close frees the connections and buffers, and interrupts a Read. It never fails.
func (r *Reader) Close() error {
	if r.gave.Swap(false) && !r.failed.Load() && r.store.health != nil {
		r.store.health.served(r.Ref, time.Now())
	}
	if r.mu.TryLock() {
		// A body that is closed before its request is cancelled leaves the connection fit for reuse.
		r.direct.disconnect()
		r.mu.Unlock()
	}
	r.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.direct.disconnect()
	r.dropParts()
	r.dropCopy()
	return nil
}
