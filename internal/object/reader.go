package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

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

	mu        sync.Mutex // lets Close wait for a Read
	direct    *span      // comes before the parts
	parts     []*part
	scheduled int64 // where the last span or part ends
	measured  int
	waited    time.Duration
}

// Open starts reading what ref pins, or else what the store holds now.
func (s *Store) Open(ctx context.Context, ref Ref) (*Reader, error) {
	r := &Reader{store: s}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.direct = &span{ctx: r.ctx, store: s, ref: ref}
	err := s.waiter.Retry(ctx, "reach S3", func() error {
		response, err := r.direct.request("")
		if err != nil {
			return err
		}
		r.Info = describe(ref, response.ETag, response.VersionId, response.ContentLength)
		if r.ETag == "" {
			return retry.Final(fmt.Errorf("%w: it sent no ETag, so versions cannot be told apart; check any proxy in front of the store", ErrRefused))
		}
		if response.ContentLength == nil {
			err = r.askSize()
		}
		return retry.Final(err)
	})
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.direct.ref = r.Ref
	r.direct.end = r.Size
	r.scheduled = r.Size
	if r.Size > largeBytes {
		s.large.Add(1)
		context.AfterFunc(r.ctx, func() { s.large.Add(-1) })
	}
	return r, nil
}

// askSize serves proxies that send bodies in chunks, without a length.
func (r *Reader) askSize() error {
	info, err := r.store.Stat(r.ctx, r.Ref)
	r.Size = info.Size
	if err == nil && info.ETag != r.ETag {
		return ErrChanged
	}
	return err
}

func (r *Reader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.ctx.Err(); err != nil {
		return 0, err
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
	r.direct = r.span(r.scheduled, r.Size)
	r.scheduled = r.Size
	return r.readDirect(p)
}

// ReadAt reads the same version with a request of its own, and leaves the stream where it is.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	wanted := r.span(offset, min(offset+int64(len(p)), r.Size))
	defer wanted.disconnect()
	n, err := io.ReadFull(wanted, p[:max(wanted.end-offset, 0)])
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (r *Reader) span(from, to int64) *span {
	return &span{ctx: r.ctx, store: r.store, ref: r.Ref, pos: from, end: to}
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
	return r.waited > slowPart && left > largeBytes && r.store.large.Load() < crowd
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
		next := &part{buffer: buffer, unread: buffer[:source.end-source.pos], done: make(chan struct{})}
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

// Close frees the connections and buffers, and interrupts a Read. It never fails.
func (r *Reader) Close() error {
	if r.mu.TryLock() {
		// A body that is closed before its request is cancelled leaves the connection fit for reuse.
		r.direct.disconnect()
		r.mu.Unlock()
	}
	r.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.direct.disconnect()
	for _, unused := range r.parts {
		<-unused.done
		r.store.parts.give(unused.buffer)
	}
	r.parts = nil
	return nil
}
