package ops

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"arrowfeed/feed/wire"
)

// special has the characters that make a pattern more than a key.
const special = `*?[{\%`

// Filter selects objects. The zero Filter selects all.
type Filter struct {
	feed, pattern string
	// only is the key that the pattern names outright, if there is such an object.
	only string
}

// NewFilter takes a feed's name and a pattern for keys or for s3:// addresses. Either may be "".
// A pattern that is the printed address or the key of a known object selects no other key.
func (d Deployment) NewFilter(ctx context.Context, feed, pattern string) (Filter, error) {
	f := Filter{feed: feed, pattern: pattern}
	if !strings.ContainsAny(pattern, special) {
		return f, nil
	}
	keys := []string{f.key()}
	if decoded, err := url.PathUnescape(f.key()); err == nil {
		keys = slices.Insert(keys, 0, decoded)
	}
	for _, key := range keys {
		if known, err := d.knowsKey(ctx, f, key); known || err != nil {
			f.only = key
			return f, err
		}
	}
	if !doublestar.ValidatePattern(pattern) {
		return Filter{}, fmt.Errorf(`%q is not a valid pattern; close its brackets and braces, or put \ before them`, pattern)
	}
	return f, nil
}

func (d Deployment) knowsKey(ctx context.Context, f Filter, key string) (bool, error) {
	for _, bucket := range d.cfg.S3.Buckets {
		if !f.names(bucket, key) {
			continue
		}
		if seen, err := d.ledger.HasSeen(ctx, bucket, key); seen || err != nil {
			return seen, err
		}
		if letters, err := d.lettersAbout(ctx, wire.Source(bucket, key)); len(letters) > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func (f Filter) selects(feed, bucket, key string) bool {
	return agrees(f.feed, feed) && f.matches(bucket, key)
}

func (f Filter) matches(bucket, key string) bool {
	if f.only != "" {
		return key == f.only && f.names(bucket, key)
	}
	return f.pattern == "" || f.names(bucket, key) || doublestar.MatchUnvalidated(f.pattern, f.nameOf(bucket, key))
}

// names takes the pattern as it is written, so that a key or a source can be pasted from a listing.
func (f Filter) names(bucket, key string) bool {
	return f.pattern == f.nameOf(bucket, key) || f.pattern == wire.Source(bucket, key)
}

func (f Filter) nameOf(bucket, key string) string {
	if strings.HasPrefix(f.pattern, "s3://") {
		return "s3://" + bucket + "/" + key
	}
	return key
}

// key is the pattern without the bucket of an address.
func (f Filter) key() string {
	address, isAddress := strings.CutPrefix(f.pattern, "s3://")
	if !isAddress {
		return f.pattern
	}
	_, key, _ := strings.Cut(address, "/")
	return key
}

// prefix starts every key that the filter selects.
func (f Filter) prefix() string {
	if f.only != "" {
		return f.only
	}
	key := f.key()
	if bucket := strings.TrimSuffix(f.pattern, key); strings.ContainsAny(bucket, special) {
		return "" // a wildcard there may stand for folders too
	}
	if at := strings.IndexAny(key, special); at >= 0 {
		key = key[:at]
	}
	return key
}

// Only is the key of the known object that the pattern names outright, if its spelling left any doubt.
func (f Filter) Only() string { return f.only }
