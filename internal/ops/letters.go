package ops

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// This file finds dead letters without reading those that are known to have been put right.

const (
	pageSize = 500
	// laterLoads is how far back an object's loads are searched for one that puts a letter right.
	laterLoads = 64
)

// knownLetters is what the index says, unless that is about another stream of dead letters.
func (d Deployment) knownLetters(ctx context.Context) (ledger.Letters, error) {
	known, err := d.ledger.Letters(ctx)
	if err != nil || known.Sequence == 0 {
		return known, err
	}
	same, err := d.dead.Has(ctx, known.Sequence, known.Time)
	if !same {
		known.Sequence, known.Open = 0, nil
	}
	return known, err
}

// outstanding lists the letters that no load has put right, oldest first, and notes them in the index.
func (d Deployment) outstanding(ctx context.Context) ([]deadletter.Letter, error) {
	known, err := d.knownLetters(ctx)
	if err != nil {
		return nil, err
	}
	open, err := d.dead.At(ctx, known.Open.All())
	if err != nil {
		return nil, err
	}
	if open, err = d.withoutPutRight(ctx, open); err != nil {
		return nil, err
	}
	next := ledger.Letters{Sequence: known.Sequence, Time: known.Time}
	for page, err := range seq.Pages(d.dead.After(ctx, known.Sequence), pageSize) {
		if err == nil {
			next.Sequence, next.Time = page[len(page)-1].Sequence, page[len(page)-1].Time
			err = d.markLetters(ctx, page)
		}
		if err == nil {
			page, err = d.withoutPutRight(ctx, page)
		}
		if err != nil {
			return nil, err
		}
		open = append(open, page...)
	}
	for _, letter := range open {
		next.Open = next.Open.With(letter.Sequence)
	}
	return open, d.ledger.StoreLetters(ctx, known, next)
}

func (d Deployment) markLetters(ctx context.Context, letters []deadletter.Letter) error {
	sources := map[uint64]string{}
	for _, letter := range letters {
		if letter.Source != "" {
			sources[letter.Sequence] = letter.Source
		}
	}
	return d.ledger.MarkLetters(ctx, sources)
}

// lettersAbout lists every letter about a source, oldest first.
func (d Deployment) lettersAbout(ctx context.Context, source string) ([]deadletter.Letter, error) {
	known, err := d.knownLetters(ctx)
	if err != nil {
		return nil, err
	}
	sequences, err := d.ledger.LettersAbout(ctx, source)
	if err != nil {
		return nil, err
	}
	letters, err := d.dead.At(ctx, slices.DeleteFunc(sequences, func(sequence uint64) bool { return sequence > known.Sequence }))
	if err != nil {
		return nil, err
	}
	letters = slices.DeleteFunc(letters, func(l deadletter.Letter) bool { return l.Source != source })
	for letter, err := range d.dead.After(ctx, known.Sequence) {
		if err != nil {
			return nil, err
		}
		if letter.Source == source {
			letters = append(letters, letter)
		}
	}
	return letters, nil
}

// routed is an object and a feed that takes it.
type routed struct {
	feed   string
	object event.Object
}

func (r routed) inLedger() ledger.Object {
	return ledger.Object{Feed: r.feed, Bucket: r.object.Bucket, Key: r.object.Key}
}

// subjectOf is what a letter is about: a key, a version if its feed keeps each, or else the letter itself.
func (d Deployment) subjectOf(letter deadletter.Letter) routed {
	about := letter.Object
	feed, _ := d.cfg.RouteFor(letter.Feed, about.Bucket, about.Key) // one that is still unrouted has no loads
	if !feed.KeepsVersions() {
		about.ETag, about.Version = "", ""
	}
	about.Key = cmp.Or(about.Key, letter.ID)
	return routed{feed.Name, about}
}

func (d Deployment) withoutPutRight(ctx context.Context, letters []deadletter.Letter) ([]deadletter.Letter, error) {
	bySubject := map[routed][]deadletter.Letter{}
	for _, letter := range letters {
		about := d.subjectOf(letter)
		bySubject[about] = append(bySubject[about], letter)
	}
	left, err := seq.Map(ctx, slices.Collect(maps.Keys(bySubject)), func(ctx context.Context, about routed) ([]deadletter.Letter, error) {
		return d.leftOpen(ctx, about, bySubject[about])
	})
	open := slices.Concat(left...)
	slices.SortFunc(open, func(a, b deadletter.Letter) int { return cmp.Compare(a.Sequence, b.Sequence) })
	return open, err
}

// leftOpen takes the letters about one subject, oldest first.
func (d Deployment) leftOpen(ctx context.Context, about routed, letters []deadletter.Letter) ([]deadletter.Letter, error) {
	if about.feed == "" || letters[0].Source == "" {
		return letters, nil
	}
	settle := func(load ledger.Load) {
		letters = slices.DeleteFunc(letters, func(letter deadletter.Letter) bool { return putsRight(load, letter, about.object) })
	}
	last, err := d.ledger.Last(ctx, about.inLedger())
	if err != nil {
		return nil, err
	}
	for load, err := range d.ledger.Backward(ctx, last) {
		if err != nil {
			return nil, err
		}
		settle(load)
		if len(letters) == 0 || load.State != ledger.Running && !load.Finished.After(letters[0].Time) {
			break
		}
		if load.Generation+laterLoads <= last.Generation {
			kept, err := d.ledger.Recall(ctx, last.Object, ledger.Content{ETag: about.object.ETag, Version: about.object.Version})
			settle(kept)
			return letters, err
		}
	}
	return letters, nil
}

// putsRight asks for a later load that ended ok and, if the letter is about unclaimed tables, has none.
func putsRight(load ledger.Load, letter deadletter.Letter, about event.Object) bool {
	if about.ETag != "" && about.ETag == load.Alias.ETag { // it has been found to repeat the load's bytes
		return true
	}
	sameContent := agrees(about.ETag, load.ETag) && agrees(about.Version, load.Version)
	stillUnclaimed := letter.Unclaimed && load.Report.Unclaimed != ""
	return sameContent && load.State == wire.EndOK && load.Finished.After(letter.Time) && !stillUnclaimed
}

// agrees reports whether a name, a version or an ETag is the wanted one. "" wants any.
func agrees(wanted, found string) bool { return wanted == "" || wanted == found }
