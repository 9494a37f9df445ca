package ops

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"arrowfeed/feed/wire"
)

// Filter selects objects. The zero Filter selects all.
type Filter struct{ feed, pattern string }

// NewFilter takes a feed's name and a pattern for keys or for s3:// addresses. Either may be "".
func NewFilter(feed, pattern string) (Filter, error) {
	if !doublestar.ValidatePattern(pattern) {
		return Filter{}, fmt.Errorf(`%q is not a valid pattern; close its brackets and braces, or put \ before them`, pattern)
	}
	return Filter{feed, pattern}, nil
}

func (f Filter) selects(feed, bucket, key string) bool {
	return agrees(f.feed, feed) && f.matches(bucket, key)
}

func (f Filter) matches(bucket, key string) bool {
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
	const special = `*?[{\%`
	key := f.key()
	if bucket := strings.TrimSuffix(f.pattern, key); strings.ContainsAny(bucket, special) {
		return "" // a wildcard there may stand for folders too
	}
	if at := strings.IndexAny(key, special); at >= 0 {
		key = key[:at]
	}
	return key
}
