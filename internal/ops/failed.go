package ops

import (
	"context"
	"slices"

	"arrowfeed/internal/ledger/deadletter"
)

// Failed lists the dead letters that have not been put right, oldest first, and only the latest for each object in each feed.
func (d Deployment) Failed(ctx context.Context, filter Filter) ([]deadletter.Letter, error) {
	letters, err := d.selectLetters(ctx, filter)
	latest := []deadletter.Letter{}
	seen := map[routed]bool{}
	for _, letter := range slices.Backward(letters) {
		if about := d.subjectOf(letter); !seen[about] {
			latest = append(latest, letter)
			seen[about] = true
		}
	}
	slices.Reverse(latest)
	return latest, err
}

// Dismiss deletes the dead letters that nobody means to put right, with those that they hide, and returns them.
func (d Deployment) Dismiss(ctx context.Context, filter Filter, dryRun bool) ([]deadletter.Letter, error) {
	letters, err := d.selectLetters(ctx, filter)
	if err != nil || dryRun {
		return letters, err
	}
	return letters, d.dead.Delete(ctx, letters)
}

func (d Deployment) selectLetters(ctx context.Context, filter Filter) ([]deadletter.Letter, error) {
	letters, err := d.outstanding(ctx)
	selected := []deadletter.Letter{}
	for _, letter := range letters {
		ignored := letter.Source != "" && d.cfg.Events.Ignores(letter.Object.Key)
		if !ignored && filter.selects(letter.Feed, letter.Object.Bucket, letter.Object.Key) {
			selected = append(selected, letter)
		}
	}
	return selected, err
}
