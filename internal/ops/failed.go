package ops

import (
	"cmp"
	"context"
	"slices"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// Failed lists the dead letters that have not been put right, oldest first, and only the latest for each object.
func (d Deployment) Failed(ctx context.Context, filter Filter) ([]deadletter.Letter, error) {
	index, letters, err := d.records(ctx)
	if err != nil {
		return nil, err
	}
	return d.unresolved(filter.letters(letters), index), nil
}

func (d Deployment) unresolved(letters []deadletter.Letter, index *ledger.Index) []deadletter.Letter {
	open, listed := []deadletter.Letter{}, map[event.Object]bool{}
	for _, letter := range slices.Backward(letters) {
		about := letter.Object
		feed, _ := d.cfg.Route(about.Bucket, about.Key) // one that is still unrouted has no loads
		if !feed.KeepsVersions() {
			about.ETag, about.Version = "", ""
		}
		about.Key = cmp.Or(about.Key, letter.ID)
		putRight := slices.ContainsFunc(index.Objects[ledger.Object{Feed: feed.Name, Bucket: about.Bucket, Key: about.Key}], func(load ledger.Load) bool {
			return load.State == wire.EndOK && load.Finished.After(letter.Time) &&
				cmp.Or(about.ETag, load.ETag) == load.ETag && cmp.Or(about.Version, load.Version) == load.Version
		})
		ignored := letter.Source != "" && d.cfg.Events.Ignores(about.Key)
		if !listed[about] && !putRight && !ignored {
			open = append(open, letter)
		}
		listed[about] = true
	}
	slices.Reverse(open)
	return open
}

// Dismiss deletes the dead letters that nobody means to put right, and returns them.
func (d Deployment) Dismiss(ctx context.Context, filter Filter, dryRun bool) ([]deadletter.Letter, error) {
	index, letters, err := d.records(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := d.client.Stream(ctx, d.dead.Stream)
	if err != nil {
		return nil, err
	}
	letters, dismissed := filter.letters(letters), []deadletter.Letter{}
	// An object's earlier letters come to light as its later ones go.
	for open := d.unresolved(letters, index); len(open) > 0; open = d.unresolved(letters, index) {
		gone := map[uint64]bool{}
		for _, letter := range open {
			if !dryRun {
				if err := stream.DeleteMsg(ctx, letter.Sequence); err != nil {
					return dismissed, err
				}
			}
			dismissed, gone[letter.Sequence] = append(dismissed, letter), true
		}
		letters = slices.DeleteFunc(letters, func(l deadletter.Letter) bool { return gone[l.Sequence] })
	}
	return dismissed, nil
}
