package ops

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/ledger"
)

// Forgotten is what there was of one object.
type Forgotten struct {
	Source string   `json:"source"`
	Feeds  []string `json:"feeds"`
	// Loads leaves out those that had been erased before, and Rows those that had been replaced.
	Loads       int   `json:"loads"`
	Rows        int64 `json:"rows"`
	DeadLetters int   `json:"dead_letters"`
}

// Erase takes an object out of one feed for good, and with it some further ETags.
type Erase func(ctx context.Context, object ledger.Object, etags []string) error

// Forget erases the objects that a filter selects, in every feed, and deletes their dead letters.
// With a nil Erase it only lists them. An error is the last thing that it yields.
func (d Deployment) Forget(ctx context.Context, filter Filter, erase Erase) iter.Seq2[Forgotten, error] {
	byKey := func(a, b ledger.Object) int {
		return cmp.Or(cmp.Compare(a.Bucket, b.Bucket), cmp.Compare(a.Key, b.Key))
	}
	sameKey := func(a, b ledger.Object) bool { return byKey(a, b) == 0 }
	return func(yield func(Forgotten, error) bool) {
		for objects, err := range seq.Runs(seq.Sorted(ctx, d.traces(ctx, filter), byKey), sameKey) {
			var result Forgotten
			if err == nil {
				if result, err = d.forget(ctx, objects[0].Bucket, objects[0].Key, erase); err != nil {
					err = fmt.Errorf("stopped at %s, so run this again: %w", result.Source, err)
				}
			}
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}

// traces yields the selected objects that have a load or a dead letter, perhaps several times.
func (d Deployment) traces(ctx context.Context, filter Filter) iter.Seq2[ledger.Object, error] {
	return func(yield func(ledger.Object, error) bool) {
		letters, err := d.outstanding(ctx) // one that has been put right has a load
		if err != nil {
			yield(ledger.Object{}, err)
			return
		}
		for _, letter := range letters {
			about := ledger.Object{Bucket: letter.Object.Bucket, Key: letter.Object.Key}
			if letter.Source != "" && filter.matches(about.Bucket, about.Key) && !yield(about, nil) {
				return
			}
		}
		for last, err := range d.ledger.Under(ctx, "", filter.prefix()) {
			if (err != nil || filter.matches(last.Bucket, last.Key)) && !yield(last.Object, err) {
				return
			}
		}
	}
}

func (d Deployment) forget(ctx context.Context, bucket, key string, erase Erase) (Forgotten, error) {
	result := Forgotten{Source: wire.Source(bucket, key), Feeds: []string{}}
	byFeed, err := d.ledger.Of(ctx, bucket, key)
	if err != nil {
		return result, err
	}
	for _, loads := range byFeed {
		result.count(loads)
	}
	routes, _ := d.cfg.Routes(bucket, key) // none for a key that is unrouted
	for _, route := range routes {
		if !slices.Contains(result.Feeds, route.Name) {
			result.Feeds = append(result.Feeds, route.Name)
		}
	}
	letters, err := d.lettersAbout(ctx, result.Source)
	result.DeadLetters = len(letters)
	if err != nil || erase == nil {
		return result, err
	}
	var etags []string
	for _, letter := range slices.Backward(letters) {
		etags = append(etags, letter.Object.ETag)
	}
	for _, loads := range byFeed {
		etags = append(etags, loads.Last().ETag)
	}
	for _, feed := range result.Feeds {
		if err := erase(ctx, ledger.Object{Feed: feed, Bucket: bucket, Key: key}, etags); err != nil {
			return result, err
		}
	}
	// A load that was running may have sent another.
	if letters, err = d.lettersAbout(ctx, result.Source); err != nil || len(letters) == 0 {
		return result, err
	}
	return result, d.dead.Delete(ctx, letters)
}

func (f *Forgotten) count(loads ledger.Loads) {
	f.Feeds = append(f.Feeds, loads.Last().Feed)
	for _, load := range loads {
		if !load.Erased && !load.Withdraws() {
			f.Loads++
		}
	}
	for _, load := range loads.Current() {
		f.Rows += load.Report.Rows
	}
}
