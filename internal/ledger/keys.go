package ledger

import (
	"context"
	"hash/crc32"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/base/seq"
)

// This file finds objects by their keys.

const (
	// A key is cut after each slash, and after so many bytes. Each piece makes a token of its index key.
	pieceLength = 4
	mostPieces  = 24
	// mostLookups is the number of objects from which a scan is the better way to find them.
	mostLookups = 50_000
)

// keysUnder starts the index key of every object whose key has a prefix, and of few others.
func keysUnder(prefix string) string {
	tokens := []string{"index.key"}
	for len(tokens) <= mostPieces {
		length := pieceLength
		if slash := strings.IndexByte(prefix, '/'); slash >= 0 {
			length = min(length, slash+1)
		}
		if length > len(prefix) {
			break
		}
		const tokenBits = 20
		sum := crc32.ChecksumIEEE([]byte(prefix[:length])) >> (32 - tokenBits)
		tokens = append(tokens, strconv.FormatUint(uint64(sum), 32))
		prefix = prefix[length:]
	}
	return strings.Join(tokens, ".") + "."
}

func (o Object) indexKey() string { return keysUnder(o.Key) + o.Feed + "." + Digest(o.Bucket, o.Key) }

// recordKey is the key of the latest load of the object that an index key ends with.
func recordKey(indexKey string) string {
	tokens := strings.Split(indexKey, ".")
	return "loads." + strings.Join(tokens[len(tokens)-2:], ".") + "." + latest
}

// Under yields the latest load of each object whose key has a prefix, in one feed, or in every feed when that is "".
// An object that changes meanwhile may come twice. An error is the last thing that it yields.
func (l *Ledger) Under(ctx context.Context, feed, prefix string) iter.Seq2[Load, error] {
	return func(yield func(Load, error) bool) {
		for load, err := range l.perhapsUnder(ctx, feed, prefix) {
			taken := strings.HasPrefix(load.Key, prefix) && (feed == "" || feed == load.Feed)
			if (taken || err != nil) && !yield(load, err) {
				return
			}
		}
	}
}

func (l *Ledger) perhapsUnder(ctx context.Context, feed, prefix string) iter.Seq2[Load, error] {
	return func(yield func(Load, error) bool) {
		keys, through, err := l.indexed(ctx, prefix)
		if err != nil {
			yield(Load{}, err)
			return
		}
		for page := range slices.Chunk(keys, scanWindow) {
			loads, err := seq.Map(ctx, page, l.getLoad)
			if err != nil {
				yield(Load{}, err)
				return
			}
			for _, load := range loads {
				if load.Generation > 0 && !yield(load, nil) {
					return
				}
			}
		}
		l.scan(ctx, loadsOf(feed)+"*."+latest, through)(yield)
	}
}

// indexed returns record keys that include those of all objects with a prefix that had been claimed by a revision.
// That is 0 where the index is of no help.
func (l *Ledger) indexed(ctx context.Context, prefix string) (keys []string, through uint64, err error) {
	if keysUnder(prefix) == keysUnder("") {
		return nil, 0, nil
	}
	if l.mayIndex() {
		if _, err := l.Summary(ctx); err != nil {
			return nil, 0, err
		}
	}
	summary, _, err := get[Summary](ctx, l, summaryKey)
	if err != nil {
		return nil, 0, err
	}
	filter := l.prefix + keysUnder(prefix) + ">"
	if count, err := l.client.CountSubjects(ctx, l.stream, filter); err != nil || count > mostLookups {
		return nil, 0, err
	}
	subjects, err := l.client.Subjects(ctx, l.stream, filter)
	keys = summary.Running
	for _, subject := range subjects {
		keys = append(keys, recordKey(subject))
	}
	return keys, summary.Revision, err
}

// Of returns all loads of one key, in every feed, in order of feed.
func (l *Ledger) Of(ctx context.Context, bucket, key string) ([]Loads, error) {
	subjects, err := l.client.Subjects(ctx, l.stream, l.prefix+Object{"*", bucket, key}.key("loads", "*"))
	if err != nil {
		return nil, err
	}
	records, err := seq.Map(ctx, subjects, func(ctx context.Context, subject string) (Load, error) {
		return l.getLoad(ctx, strings.TrimPrefix(subject, l.prefix))
	})
	if err != nil {
		return nil, err
	}
	byFeed := map[string]Loads{}
	for _, record := range records {
		byFeed[record.Feed] = append(byFeed[record.Feed], record)
	}
	delete(byFeed, "")
	var found []Loads
	for _, feed := range slices.Sorted(maps.Keys(byFeed)) {
		found = append(found, inOrder(byFeed[feed]))
	}
	return found, nil
}
