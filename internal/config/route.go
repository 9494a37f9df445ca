package config

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Routes finds the feeds that take an object: the first that matches and, if
// that sets `part`, every later one that does both. The error says why none may.
func (c Config) Routes(bucket, key string) ([]Feed, error) {
	if err := c.Permit(bucket, key); err != nil {
		return nil, err
	}
	first := slices.IndexFunc(c.Feeds, func(f Feed) bool { return f.Matches(bucket, key) })
	if first < 0 {
		return nil, fmt.Errorf("no feed matches the key %q; add a feed for it, or list it in events.ignore", key)
	}
	feeds := slices.Clip(c.Feeds[first : first+1])
	if !feeds[0].Shares() {
		return feeds, nil
	}
	for _, later := range c.Feeds[first+1:] {
		if later.Shares() && later.Matches(bucket, key) {
			feeds = append(feeds, later)
		}
	}
	return feeds, nil
}

// Route finds the first feed that takes an object.
func (c Config) Route(bucket, key string) (Feed, error) { return c.RouteFor("", bucket, key) }

// RouteFor finds the named feed if it takes an object, and otherwise the first that does.
func (c Config) RouteFor(name, bucket, key string) (Feed, error) {
	feeds, err := c.Routes(bucket, key)
	if err != nil {
		return Feed{}, err
	}
	named := slices.IndexFunc(feeds, func(f Feed) bool { return f.Name == name })
	return feeds[max(named, 0)], nil
}

// Matches reports whether the feed is offered an object. An earlier feed may take it first.
func (f Feed) Matches(bucket, key string) bool {
	if f.Bucket != "" && f.Bucket != bucket {
		return false
	}
	return f.Match == "" || doublestar.MatchUnvalidated(f.Match, key)
}

// Shares reports whether other feeds may take the same keys.
// It leaves out `sheet`: configurations of the first release set it, and rely on the first match alone taking a key.
func (f Feed) Shares() bool { return f.Settings.Part != "" }
