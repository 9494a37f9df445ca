package main

import (
	"fmt"
	"time"
)

// since is a flag that is a moment, or a time before the present.
type since struct {
	moment time.Time
	ago    time.Duration
}

func (s *since) UnmarshalText(text []byte) (err error) {
	if s.ago, err = time.ParseDuration(string(text)); err == nil && s.ago > 0 {
		return nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if s.moment, err = time.Parse(layout, string(text)); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is not a time; use one such as 36h, 2026-03-01 or 2026-03-01T18:00:00Z", text)
}

// time is the zero time if the flag was not given.
func (s since) time() time.Time {
	if s.ago > 0 {
		return time.Now().Add(-s.ago)
	}
	return s.moment
}
