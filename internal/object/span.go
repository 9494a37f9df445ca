package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"arrowfeed/internal/retry"
)

// unknownSize is the size of an object, and the end of a span, that no answer has told yet.
const unknownSize = math.MaxInt64

// span reads a range of one version, over as many connections as it takes.
type span struct {
	ctx      context.Context
	store    *Store
	ref      Ref
	size     int64 // of the whole object
	pos, end int64
	// skips lets it pass over the bytes before pos, where the store serves no ranges.
	skips bool
	// least is where a body of unknown size may end at the earliest.
	least int64
	pace  pace

	body     io.ReadCloser
	hangUp   context.CancelCauseFunc
	watchdog *time.Timer
}

var errStalled = errors.New("S3 sent next to nothing for s3.stall_timeout")

// request starts a GET. The watchdog runs only while the store is being waited
// for, so a reader that is held up by its own consumer is not taken for a stall.
func (s *span) request(byteRange string) (*s3.GetObjectOutput, error) {
	ctx, hangUp := context.WithCancelCause(s.ctx)
	s.hangUp = hangUp
	s.watchdog = time.AfterFunc(s.store.stall, func() { hangUp(errStalled) })
	defer s.watchdog.Stop()
	input := &s3.GetObjectInput{Bucket: &s.ref.Bucket, Key: &s.ref.Key, VersionId: s.ref.versionID(), Range: optional(byteRange)}
	input.SSECustomerAlgorithm, input.SSECustomerKey, input.SSECustomerKeyMD5 = s.store.buckets.customerKey(s.ref.Bucket)
	response, err := send(ctx, s.store.buckets, s.ref.Bucket, s.store.client.GetObject, input)
	if err != nil {
		if errors.Is(context.Cause(ctx), errStalled) {
			err = errStalled
		}
		hangUp(nil)
		return nil, classify(err)
	}
	s.body = response.Body
	// If-Match would not do: some stores ignore it, and it never matches a weak ETag.
	if s.ref.ETag != "" && describe(s.ref, response.ETag, nil, nil).ETag != s.ref.ETag {
		s.disconnect()
		return nil, retry.Final(ErrChanged)
	}
	return response, nil
}

// requestRange asks for the span's bytes, and returns the size that the answer gives the whole object.
func (s *span) requestRange() (size int64, err error) {
	response, err := s.request(fmt.Sprintf("bytes=%d-%d", s.pos, s.end-1))
	if err != nil {
		return 0, err
	}
	var first, last int64
	size = s.size // stays, if the answer has * for it
	fields, _ := fmt.Sscanf(aws.ToString(response.ContentRange), "bytes %d-%d/%d", &first, &last, &size)
	// A store that decompresses may serve ranges of the stored bytes, which have another size.
	otherBytes := s.size != unknownSize && size != s.size
	if fields < 2 || first != s.pos || otherBytes {
		s.disconnect()
		return 0, retry.Final(errNoRanges)
	}
	return size, nil
}

func (s *span) resume() error {
	if s.end != unknownSize {
		_, err := s.requestRange()
		if !s.skips || !errors.Is(retry.Cause(err), errNoRanges) {
			return err
		}
	}
	response, err := s.request("")
	if err != nil {
		return err
	}
	if length := response.ContentLength; length != nil && s.size != unknownSize && *length != s.size {
		s.disconnect()
		return retry.Final(ErrChanged)
	}
	return s.skip()
}

// skip passes over what has been read before. That is no progress, but it takes none of the span's time either.
func (s *span) skip() error {
	began := time.Now()
	for left := s.pos; left > 0; left -= leastBytes {
		s.watchdog.Reset(s.store.stall)
		_, err := io.CopyN(io.Discard, s.body, min(left, leastBytes))
		s.watchdog.Stop()
		if err != nil {
			return s.brokeOff(err)
		}
	}
	s.pace.excuse(time.Since(began))
	return nil
}

// receive reads from the open body, for no longer than the pace allows.
func (s *span) receive(p []byte) (int, error) {
	s.watchdog.Reset(s.pace.allowance())
	n, err := io.ReadAtLeast(s.body, p, 1)
	if inTime := s.watchdog.Stop(); !inTime && err != nil {
		err = errStalled
	}
	return n, err
}

func (s *span) brokeOff(cause error) error {
	s.disconnect()
	return fmt.Errorf("the body broke off at byte %d: %w", s.pos, cause)
}

// Read goes on after a break. When a body of unknown size has ended, another Read asks whether there is more.
func (s *span) Read(p []byte) (n int, err error) {
	if s.pos >= s.end {
		return 0, io.EOF
	}
	if len(p) == 0 {
		return 0, nil
	}
	p = p[:min(int64(len(p)), s.end-s.pos)]
	s.pace.begin()
	err = s.store.try(s.ctx, s.ref, s.pace.goesOn, func() (err error) {
		if s.body == nil {
			if err := s.resume(); err != nil {
				return err
			}
		}
		n, err = s.receive(p)
		switch {
		case err == nil:
			return nil
		case err == io.EOF && s.end == unknownSize && s.pos >= s.least:
			s.disconnect()
			return retry.Final(io.EOF)
		}
		return s.brokeOff(err)
	})
	s.pace.end(n)
	s.pos += int64(n)
	return n, err
}

func (s *span) disconnect() {
	if s.body != nil {
		_ = s.body.Close() // nothing more is wanted from it
		s.hangUp(nil)
		s.body = nil
	}
}
