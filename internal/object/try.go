package object

import (
	"context"
	"fmt"
	"time"

	"arrowfeed/internal/retry"
)

const (
	reachS3    = "reach S3"
	briefTries = 3
	// absentKey is asked for to learn whether a bucket answers. A refusal shows that as well as anything.
	absentKey = ".arrowfeed-probe"
	// verdictWithin is how long requests wait to learn whether a bucket in which one has failed is down.
	verdictWithin = time.Second
)

// try repeats a request about an object. A worker gives up at the first failure after which goesOn says no.
func (s *Store) try(ctx context.Context, ref Ref, goesOn func() bool, request func() error) error {
	return s.waiter.Retry(ctx, reachS3, func() error {
		err := request()
		if retry.IsFinal(err) || s.health == nil || ctx.Err() != nil || goesOn() {
			return err
		}
		return retry.Final(&UnavailableError{Cause: err, Alone: s.health.failed(ref, time.Now())})
	})
}

// ask is a brief try, or none at all while the bucket is down.
func (s *Store) ask(ctx context.Context, ref Ref, request func() error) error {
	tries, err := s.admit(ctx, ref)
	if err != nil {
		return err
	}
	began := time.Now()
	goesOn := func() bool {
		tries--
		return tries > 0 && time.Since(began) < s.stall
	}
	return s.try(ctx, ref, goesOn, request)
}

func (s *Store) admit(ctx context.Context, ref Ref) (tries int, err error) {
	if s.health == nil {
		return 0, nil
	}
	suspected, judged := s.health.standing(ref)
	if judged != nil {
		select {
		case <-judged:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
		if down := s.health.turnAway(ref, time.Now()); down != nil {
			return 0, &UnavailableError{Cause: fmt.Errorf("the bucket is down: %w", down)}
		}
	}
	if suspected || judged != nil { // pausing between tries would hold up whatever is behind many bad objects
		return 1, nil
	}
	return briefTries, nil
}

// watch waits out a bucket's trouble in place of its events, so that it shows as an outage and holds no slot.
// Failing objects alone never make a bucket count as down, or they would shut out the good ones.
func (s *Store) watch(ctx context.Context, b *bucket) {
	patience := min(verdictWithin, s.stall)
	_ = s.waiter.Retry(context.WithoutCancel(ctx), reachS3, func() error {
		wanted := s.health.lastWanted(b)
		probing, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		patience = s.stall
		_, down := s.head(probing, Ref{Bucket: wanted.Bucket, Key: absentKey})
		if retry.IsFinal(down) {
			down = nil
		}
		s.health.judge(b, down, time.Now())
		if s.health.probed(b, false, time.Now()) {
			return nil
		}
		err := s.peek(ctx, wanted)
		if s.health.probed(b, retry.IsFinal(err) || ctx.Err() != nil, time.Now()) {
			return nil
		}
		return err
	})
}

// peek asks for an object's first byte.
func (s *Store) peek(ctx context.Context, ref Ref) error {
	first := &span{ctx: ctx, store: s, ref: ref}
	defer first.disconnect()
	_, err := first.request("bytes=0-0")
	return err
}
