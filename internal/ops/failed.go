package ops

import (
	"cmp"
	"context"
	"slices"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// Failed lists the dead letters that have not been put right, oldest first, and only the latest for each object in each feed.
func (d Deployment) Failed(ctx context.Context, filter Filter) ([]deadletter.Letter, error) {
	stored, err := d.records(ctx)
	if err != nil {
		return nil, err
	}
	return stored.unresolved(filter), nil
}

// Dismiss deletes the dead letters that nobody means to put right, and returns them.
func (d Deployment) Dismiss(ctx context.Context, filter Filter, dryRun bool) ([]deadletter.Letter, error) {
	stored, err := d.records(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := d.client.Stream(ctx, d.dead.Stream)
	if err != nil {
		return nil, err
	}
	letters := stored.toDismiss(filter)
	if dryRun {
		return letters, nil
	}
	for i, letter := range letters {
		if err := stream.DeleteMsg(ctx, letter.Sequence); err != nil {
			return letters[:i], err
		}
	}
	return letters, nil
}

func (r records) unresolved(filter Filter) []deadletter.Letter {
	open := []deadletter.Letter{}
	seen := map[routed]bool{}
	for _, letter := range slices.Backward(r.letters) {
		if !filter.selects(letter.Feed, letter.Object.Bucket, letter.Object.Key) {
			continue
		}
		about := r.subjectOf(letter)
		ignored := letter.Source != "" && r.cfg.Events.Ignores(letter.Object.Key)
		if !seen[about] && !ignored && !r.isPutRight(letter, about) {
			open = append(open, letter)
			seen[about] = true
		}
	}
	slices.Reverse(open)
	return open
}

// subjectOf is what a letter is about: a key, a version if its feed keeps each, or else the letter itself.
func (r records) subjectOf(letter deadletter.Letter) routed {
	about := letter.Object
	feed, _ := r.cfg.RouteFor(letter.Feed, about.Bucket, about.Key) // one that is still unrouted has no loads
	if !feed.KeepsVersions() {
		about.ETag, about.Version = "", ""
	}
	about.Key = cmp.Or(about.Key, letter.ID)
	return routed{feed.Name, about}
}

// isPutRight looks for a later load that ended ok and, if the letter is about unclaimed tables, has none.
func (r records) isPutRight(letter deadletter.Letter, about routed) bool {
	object := about.object
	return slices.ContainsFunc(r.loadsOf(about.feed, object.Bucket, object.Key), func(load ledger.Load) bool {
		sameContent := agrees(object.ETag, load.ETag) && agrees(object.Version, load.Version)
		stillUnclaimed := letter.Unclaimed && load.Report.Unclaimed != ""
		return sameContent && load.State == wire.EndOK && load.Finished.After(letter.Time) && !stillUnclaimed
	})
}

// toDismiss lists the letters that must go for none to be unresolved. An object's earlier letters come to light as its later ones go.
func (r records) toDismiss(filter Filter) []deadletter.Letter {
	dismissed := []deadletter.Letter{}
	r.letters = slices.Clone(r.letters)
	for open := r.unresolved(filter); len(open) > 0; open = r.unresolved(filter) {
		dismissed = append(dismissed, open...)
		gone := map[uint64]bool{}
		for _, letter := range open {
			gone[letter.Sequence] = true
		}
		r.letters = slices.DeleteFunc(r.letters, func(l deadletter.Letter) bool { return gone[l.Sequence] })
	}
	return dismissed
}
