package ops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger/deadletter"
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
	name := key
	if strings.HasPrefix(f.pattern, "s3://") {
		name = "s3://" + bucket + "/" + key
	}
	return (f.feed == "" || f.feed == feed) &&
		(f.pattern == "" || f.pattern == name || f.pattern == wire.Source(bucket, key) || doublestar.MatchUnvalidated(f.pattern, name))
}

func (f Filter) letters(letters []deadletter.Letter) []deadletter.Letter {
	return slices.DeleteFunc(letters, func(l deadletter.Letter) bool { return !f.selects(l.Feed, l.Object.Bucket, l.Object.Key) })
}
