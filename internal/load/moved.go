package load

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
)

// This file finds the feeds that may have taken a key under another configuration, and has each of them let it go.

// routingsLife is how long a worker may be unaware that another has started with other routes.
const routingsLife = 10 * time.Second

// routings is a worker's copy of the ledger's.
type routings struct {
	mu      sync.Mutex
	known   ledger.Routings
	fetched time.Time
}

func (l *Loader) registerRouting(ctx context.Context) (err error) {
	var parts []string
	feeds := map[string]ledger.RoutedFeed{}
	for _, f := range l.cfg.Feeds {
		parts = append(parts, f.Name, f.Bucket, f.Match, strconv.FormatBool(f.Shares()))
		feeds[f.Name] = ledger.RoutedFeed{Keeps: f.KeepsVersions(), Rules: []ledger.Rule{{Bucket: f.Bucket, Match: f.Match}}}
	}
	l.routings.fetched = time.Now()
	l.routings.known, err = l.ledger.AddRouting(ctx, ledger.Digest(parts...), feeds, config.DefaultFeed)
	return err
}

func (l *Loader) knownRoutings(ctx context.Context, maxAge time.Duration) (ledger.Routings, error) {
	l.routings.mu.Lock()
	defer l.routings.mu.Unlock()
	if now := time.Now(); now.Sub(l.routings.fetched) > maxAge {
		known, err := l.ledger.Routings(ctx)
		if err != nil {
			return known, err
		}
		l.routings.known, l.routings.fetched = known, now
	}
	return l.routings.known, nil
}

// otherFeeds lists the feeds of any routing that pass a test, and do not take the key today.
func (l *Loader) otherFeeds(known ledger.Routings, named event.Object, test func(ledger.RoutedFeed) bool) (names []string) {
	for name, feed := range known.Feeds {
		if test(feed) {
			names = append(names, name)
		}
	}
	if names == nil || l.cfg.Events.Ignores(named.Key) {
		return names
	}
	routes, _ := l.cfg.Routes(named.Bucket, named.Key) // none for a key that is unrouted
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(routes, func(f config.Feed) bool { return f.Name == name })
	})
}

// unrecordedFeeds lists the other feeds that may have taken a key before routings were recorded.
// It comes before the key's load, when one request can show that no feed has ever had it.
func (l *Loader) unrecordedFeeds(ctx context.Context, named event.Object) ([]string, error) {
	known, err := l.knownRoutings(ctx, routingsLife)
	names := l.otherFeeds(known, named, func(f ledger.RoutedFeed) bool { return f.Unrecorded })
	if err != nil || len(names) < 2 {
		return names, err
	}
	if seen, err := l.ledger.HasSeen(ctx, named.Bucket, named.Key); !seen {
		return nil, err
	}
	return names, nil
}

// runAndMove runs a job, and then has the key's former feeds let it go.
func (j *job) runAndMove(ctx context.Context) error {
	unrecorded, err := j.unrecordedFeeds(ctx, j.named)
	if err != nil {
		return err
	}
	if err := j.recallForgotten(ctx); err != nil {
		return err
	}
	if err := j.run(ctx); err != nil {
		return err
	}
	maxAge := routingsLife
	if j.metWithdrawal || j.delivery.Count > 1 { // a worker with other routes may have been here
		maxAge = 0
	}
	return j.leaveFormerFeeds(ctx, j.request, j.feed, unrecorded, maxAge)
}

func (r request) wasOfferedTo(f ledger.RoutedFeed) bool {
	return slices.ContainsFunc(f.Rules, func(rule ledger.Rule) bool {
		return config.Feed{Bucket: rule.Bucket, Match: rule.Match}.Matches(r.named.Bucket, r.named.Key)
	})
}

// recallForgotten costs nothing until an object has been forgotten and the routing has changed.
func (j *job) recallForgotten(ctx context.Context) error {
	known, err := j.knownRoutings(ctx, routingsLife)
	if err != nil || !known.Forgets {
		return err
	}
	for name, feed := range known.Feeds {
		mayHaveHadIt := feed.Unrecorded || known.Changed && j.wasOfferedTo(feed)
		if name == j.feed.Name || !mayHaveHadIt {
			continue
		}
		last, err := j.ledger.Last(ctx, ledger.Object{Feed: name, Bucket: j.named.Bucket, Key: j.named.Key})
		if err != nil {
			return err
		}
		j.forgottenElsewhere = append(j.forgottenElsewhere, last.Forgotten...)
	}
	return nil
}

// leaveFormerFeeds follows a job that has settled. The successor is its feed, or nil for a key that none takes.
func (l *Loader) leaveFormerFeeds(ctx context.Context, r request, successor *feed, unrecorded []string, maxAge time.Duration) error {
	known, err := l.knownRoutings(ctx, maxAge)
	if err != nil {
		return err
	}
	names := unrecorded
	if known.Changed || successor == nil {
		names = append(names, l.otherFeeds(known, r.named, r.wasOfferedTo)...)
	}
	slices.Sort(names)
	r.unwanted = true
	for _, name := range slices.Compact(names) {
		former := l.job(r, l.formerFeed(name, known.Feeds[name].Keeps))
		former.successor = successor
		if err := former.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// formerFeed keeps versions if this configuration or the latest says so. It is enough for a job that reads no file.
func (l *Loader) formerFeed(name string, keeps bool) *feed {
	former, configured := l.feeds[name]
	if !configured {
		former = l.newFeed(config.Feed{Name: name})
	}
	own := *former
	own.policy.keepsVersions = own.policy.keepsVersions || keeps
	return &own
}

// gatherSuccessor asks about the key's latest content, whichever version the event names.
func (j *job) gatherSuccessor(ctx context.Context) (*situation, error) {
	latest := request{delivery: j.delivery, named: event.Object{Bucket: j.named.Bucket, Key: j.named.Key}}
	s, err := j.job(latest, j.successor).gather(ctx)
	return &s, err
}

// abandon ends the loads that an earlier delivery may have begun of a key that no feed takes.
func (l *Loader) abandon(ctx context.Context, d Delivery, named event.Object) error {
	if d.Count == 1 {
		return nil
	}
	unrecorded, err := l.unrecordedFeeds(ctx, named)
	if err != nil {
		return err
	}
	return l.leaveFormerFeeds(ctx, request{delivery: d, named: named}, nil, unrecorded, 0)
}
