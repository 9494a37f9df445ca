package object

import (
	"bytes"
	"errors"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"

	"arrowfeed/internal/base/spool"
)

// This file serves stores that send a body without its length, or no ranges of it.

const (
	startBytes = 64 << 10
	proofBytes = 256
)

// findSize asks for a range, and failing that reads all of the object.
// The length from HEAD will not do, because a store that decompresses on the fly gives the stored one.
func (r *Reader) findSize() error {
	r.Size = unknownSize
	start, err := io.ReadAll(io.LimitReader(r.direct, startBytes))
	if err != nil {
		return err
	}
	size, err := r.sizeFromRange(start)
	if errors.Is(err, errNoRanges) {
		return r.sizeFromCopy(start)
	}
	r.Size = size
	r.taken = io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start)))
	return err
}

// sizeFromRange believes an answer only if it has the bytes that the body had in that place.
func (r *Reader) sizeFromRange(start []byte) (size int64, err error) {
	if len(start) == 0 {
		return 0, errNoRanges
	}
	from := max(len(start)-proofBytes, 0)
	proof := r.span(int64(from), int64(len(start)))
	defer proof.disconnect()
	err = r.store.ask(r.ctx, r.Ref, func() (err error) {
		size, err = proof.requestRange()
		return err
	})
	if err != nil {
		return 0, err
	}
	got, err := io.ReadAll(proof)
	believable := size != unknownSize && size >= proof.end && bytes.Equal(got, start[from:])
	if err == nil && !believable {
		err = errNoRanges
	}
	return size, err
}

// sizeFromCopy does not trust the end of a body, since a proxy may end a cut one neatly.
// The object has ended when HEAD gives the same size, or when a second body ends at the same byte.
func (r *Reader) sizeFromCopy(start []byte) (err error) {
	r.noRanges.Store(true)
	r.direct.least, err = r.statedSize()
	if err != nil {
		return err
	}
	r.copied = &spool.Spool{}
	if _, err := r.copied.Write(start); err != nil {
		return err
	}
	for confirmed := false; !confirmed; {
		anew := r.direct.body == nil
		more, err := io.Copy(r.copied, r.direct)
		if err != nil {
			return err
		}
		asStated := r.direct.least > 0 && r.direct.pos == r.direct.least
		confirmed = asStated || anew && more == 0
	}
	r.Size = r.copied.Size()
	r.taken = io.NewSectionReader(r.copied, 0, r.Size)
	return nil
}

// statedSize is the length that HEAD gives, or 0 if it gives none or that of compressed bytes.
func (r *Reader) statedSize() (size int64, err error) {
	err = r.store.ask(r.ctx, r.Ref, func() error {
		head, err := r.store.head(r.ctx, r.Ref)
		if err != nil {
			return err
		}
		stated := describe(r.Ref, head.ETag, nil, head.ContentLength)
		if stated.ETag == r.ETag && aws.ToString(head.ContentEncoding) == "" {
			size = stated.Size
		}
		return nil
	})
	return size, err
}

// readCopy reads from a copy of the whole object, which it makes at the first call.
func (r *Reader) readCopy(p []byte, offset int64) (int, error) {
	r.copying.Lock()
	defer r.copying.Unlock()
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.copied == nil {
		whole, copied := r.stream(0), &spool.Spool{}
		defer whole.disconnect()
		if _, err := io.Copy(copied, whole); err != nil {
			return 0, errors.Join(err, copied.Close())
		}
		r.copied = copied
	}
	return r.copied.ReadAt(p, offset)
}

func (r *Reader) dropCopy() {
	r.copying.Lock()
	defer r.copying.Unlock()
	if r.copied != nil {
		_ = r.copied.Close() // it has no name, so nothing stays behind
		r.copied = nil
	}
}
