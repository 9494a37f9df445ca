package ledger

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"arrowfeed/internal/jet"
)

const routingsKey = "routings"

// Routings sums up every way in which workers have given keys to feeds. It spares them a search for a key's former feeds.
type Routings struct {
	// First is a digest of the first routing, and Changed says that there has been another.
	First   string                `json:"first"`
	Changed bool                  `json:"changed,omitempty"`
	Feeds   map[string]RoutedFeed `json:"feeds"`
	// Forgets says that some object has been forgotten, which a feed that takes its key later must respect.
	Forgets bool `json:"forgets,omitempty"`
}

// RoutedFeed is a feed of any routing.
type RoutedFeed struct {
	// Keeps says that it kept versions when it was last configured.
	Keeps bool   `json:"keeps,omitempty"`
	Rules []Rule `json:"rules,omitempty"`
	// Unrecorded says that it may have loads from before the first routing, of any key.
	Unrecorded bool `json:"unrecorded,omitempty"`
}

// Rule is the keys that a feed was offered.
type Rule struct {
	Bucket string `json:"bucket,omitempty"`
	Match  string `json:"match,omitempty"`
}

// Routings returns what AddRouting has recorded.
func (l *Ledger) Routings(ctx context.Context) (Routings, error) {
	routings, _, err := get[Routings](ctx, l, routingsKey)
	return routings, err
}

// AddRouting records a routing before it is used, and returns them all. Schemaless names the feed that has no schema history.
func (l *Ledger) AddRouting(ctx context.Context, digest string, feeds map[string]RoutedFeed, schemaless string) (Routings, error) {
	for {
		stored, revision, err := get[Routings](ctx, l, routingsKey)
		before := stored
		if err == nil && stored.First == "" {
			before.First = digest
			before.Feeds, err = l.unrecordedFeeds(ctx, append(slices.Collect(maps.Keys(feeds)), schemaless))
		}
		next := before.with(digest, feeds)
		if err != nil || reflect.DeepEqual(next, stored) {
			return next, err
		}
		if _, err = put(ctx, l, routingsKey, next, revision); !errors.Is(err, jet.ErrConflict) {
			return next, err
		}
	}
}

// NoteForgetting sets Forgets.
func (l *Ledger) NoteForgetting(ctx context.Context) error {
	for {
		routings, revision, err := get[Routings](ctx, l, routingsKey)
		if err != nil || routings.Forgets {
			return err
		}
		routings.Forgets = true
		if _, err = put(ctx, l, routingsKey, routings, revision); !errors.Is(err, jet.ErrConflict) {
			return err
		}
	}
}

func (r Routings) with(digest string, feeds map[string]RoutedFeed) Routings {
	next := Routings{First: r.First, Forgets: r.Forgets, Changed: r.Changed || digest != r.First, Feeds: map[string]RoutedFeed{}}
	maps.Copy(next.Feeds, r.Feeds)
	for name, feed := range feeds {
		known := next.Feeds[name]
		known.Keeps = feed.Keeps
		for _, rule := range feed.Rules {
			if !slices.Contains(known.Rules, rule) {
				known.Rules = append(slices.Clip(known.Rules), rule)
			}
		}
		next.Feeds[name] = known
	}
	return next
}

// unrecordedFeeds finds the feeds that have loads, among some likely ones, those with a schema and that of the latest load.
func (l *Ledger) unrecordedFeeds(ctx context.Context, names []string) (map[string]RoutedFeed, error) {
	message, err := l.client.Last(ctx, l.stream, l.prefix+"loads.>")
	if message.Sequence == 0 {
		return nil, err
	}
	for after := uint64(0); message.Sequence > 0; after = message.Sequence {
		names = append(names, strings.Split(strings.TrimPrefix(message.Subject, l.prefix), ".")[1])
		if message, err = l.client.Next(ctx, l.stream, l.prefix+"schemas.*."+latest, after); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	feeds := map[string]RoutedFeed{}
	for _, name := range slices.Compact(names) {
		loaded, err := l.holds(ctx, "loads."+name+".>")
		if err != nil {
			return nil, err
		}
		kept, err := l.holds(ctx, "contents."+name+".>")
		if err != nil {
			return nil, err
		}
		if loaded {
			feeds[name] = RoutedFeed{Keeps: kept, Unrecorded: true}
		}
	}
	return feeds, nil
}

// HasSeen reports whether any feed has a load of a key.
func (l *Ledger) HasSeen(ctx context.Context, bucket, key string) (bool, error) {
	return l.holds(ctx, Object{"*", bucket, key}.key("loads", latest))
}

func (l *Ledger) holds(ctx context.Context, keys string) (bool, error) {
	message, err := l.client.Last(ctx, l.stream, l.prefix+keys)
	return message.Sequence > 0, err
}
