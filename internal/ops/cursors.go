package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"arrowfeed/internal/ledger"
)

// Cursor is a reader's place in a feed.
type Cursor struct {
	// Name is a digest, and Feed and Lag are unknown, if a reader of the first release used the cursor last.
	Name string `json:"name"`
	// Feed is "" for all feeds.
	Feed     string    `json:"feed"`
	Holder   string    `json:"holder,omitempty"`
	LastUsed time.Time `json:"last_used"`
	Lag      *Lag      `json:"lag"`
}

// Lag is what a cursor's next read would give.
type Lag struct {
	Loads int   `json:"loads"`
	Rows  int64 `json:"rows"`
	// Oldest is when the first of those loads finished.
	Oldest  time.Time `json:"oldest,omitzero"`
	Seconds int64     `json:"seconds"`
}

// Cursors lists the cursors of a feed, or all of them when it is "", in order of name and feed.
func (d Deployment) Cursors(ctx context.Context, feed string) ([]Cursor, error) {
	stored, err := d.ledger.Cursors(ctx)
	if err != nil {
		return nil, err
	}
	cursors := []Cursor{}
	for _, record := range stored {
		if feed != "" && record.Feed != feed {
			continue
		}
		cursor := Cursor{Name: cmp.Or(record.Name, record.ID), Feed: record.Feed, LastUsed: record.Written}
		if record.Held() {
			cursor.Holder = record.Holder.String()
		}
		if record.Name != "" {
			if cursor.Lag, err = d.lag(ctx, record); err != nil {
				return nil, err
			}
		}
		cursors = append(cursors, cursor)
	}
	slices.SortFunc(cursors, func(a, b Cursor) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Feed, b.Feed)) })
	return cursors, nil
}

func (d Deployment) lag(ctx context.Context, cursor ledger.Cursor) (*Lag, error) {
	var lag Lag
	for loads, err := range d.ledger.Changed(ctx, cursor.Feed, cursor.Revision) {
		if err != nil {
			return nil, err
		}
		for _, load := range loads.Current() {
			if load.EndRevision > cursor.Revision {
				lag.add(load)
			}
		}
	}
	return &lag, nil
}

func (l *Lag) add(load ledger.Load) {
	l.Loads++
	l.Rows += load.Report.Rows
	if l.Oldest.IsZero() || load.Finished.Before(l.Oldest) {
		l.Oldest = load.Finished
		l.Seconds = max(int64(time.Since(l.Oldest).Seconds()), 0)
	}
}

// ResetCursor makes a cursor's next read start from the beginning.
func (d Deployment) ResetCursor(ctx context.Context, name, feed string) error {
	id, err := d.findCursor(ctx, name, feed)
	if err != nil {
		return err
	}
	return d.ledger.ResetCursor(ctx, id)
}

// DeleteCursor removes a cursor.
func (d Deployment) DeleteCursor(ctx context.Context, name, feed string) error {
	id, err := d.findCursor(ctx, name, feed)
	if err != nil {
		return err
	}
	return d.ledger.DeleteCursor(ctx, id)
}

// findCursor takes a name as it is listed, or as its reader gives it. The feed is needed only to tell cursors apart.
func (d Deployment) findCursor(ctx context.Context, name, feed string) (id string, err error) {
	cursors, err := d.ledger.Cursors(ctx)
	if err != nil {
		return "", err
	}
	var named []string
	for _, cursor := range cursors {
		if cursor.ID == ledger.CursorID(name, feed) || cursor.ID == name {
			return cursor.ID, nil
		}
		if cursor.Name == name && feed == "" {
			named = append(named, cursor.ID)
		}
	}
	switch len(named) {
	case 0:
		return "", fmt.Errorf("there is no such cursor as %q; `worker cursors` lists them, with their feeds", name)
	case 1:
		return named[0], nil
	}
	return "", fmt.Errorf("%d feeds have a cursor %q; choose one with --feed", len(named), name)
}
