package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"arrowfeed/internal/retry"
)

// span reads a range of one version, over as many connections as it takes.
type span struct {
	ctx      context.Context
	store    *Store
	ref      Ref
	pos, end int64

	body     io.ReadCloser
	hangUp   context.CancelCauseFunc
	watchdog *time.Timer
}

var errStalled = errors.New("S3 sent nothing for s3.stall_timeout")

// request starts a GET. The watchdog runs only while the store is being waited
// for, so a reader that is held up by its own consumer is not taken for a stall.
func (s *span) request(byteRange string) (*s3.GetObjectOutput, error) {
	ctx, hangUp := context.WithCancelCause(s.ctx)
	s.hangUp = hangUp
	s.watchdog = time.AfterFunc(s.store.stall, func() { hangUp(errStalled) })
	defer s.watchdog.Stop()
	input := &s3.GetObjectInput{Bucket: &s.ref.Bucket, Key: &s.ref.Key, VersionId: optional(s.ref.Version), Range: optional(byteRange)}
	if s.ref.ETag != "" {
		input.IfMatch = new(`"` + s.ref.ETag + `"`)
	}
	response, err := s.store.client.GetObject(ctx, input)
	if err != nil {
		if errors.Is(context.Cause(ctx), errStalled) {
			err = errStalled
		}
		hangUp(nil)
		return nil, classify(err)
	}
	s.body = response.Body
	// Not every store honours If-Match.
	if s.ref.ETag != "" && describe(s.ref, response.ETag, nil, nil).ETag != s.ref.ETag {
		s.disconnect()
		return nil, retry.Final(ErrChanged)
	}
	return response, nil
}

func (s *span) resume() error {
	response, err := s.request(fmt.Sprintf("bytes=%d-%d", s.pos, s.end-1))
	if err != nil {
		return err
	}
	if s.pos > 0 && !strings.HasPrefix(aws.ToString(response.ContentRange), fmt.Sprintf("bytes %d-", s.pos)) {
		s.disconnect()
		return retry.Final(fmt.Errorf("%w: it ignored the Range header; check any proxy in front of the store", ErrRefused))
	}
	return nil
}

func (s *span) Read(p []byte) (n int, err error) {
	if s.pos >= s.end {
		return 0, io.EOF
	}
	if len(p) == 0 {
		return 0, nil
	}
	p = p[:min(int64(len(p)), s.end-s.pos)]
	err = s.store.waiter.Retry(s.ctx, "reach S3", func() (err error) {
		if s.body == nil {
			if err := s.resume(); err != nil {
				return err
			}
		}
		s.watchdog.Reset(s.store.stall)
		n, err = io.ReadAtLeast(s.body, p, 1)
		s.watchdog.Stop()
		if err != nil {
			s.disconnect()
			return fmt.Errorf("the body broke off at byte %d: %w", s.pos, err)
		}
		return nil
	})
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
