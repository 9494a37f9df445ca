package ledger

import (
	"context"
	"errors"

	"arrowfeed/internal/jet"
)

// Refusal says that an object has had a dead letter without being read, so that a poll need not give it another.
type Refusal struct {
	// ETag is "" if it was not known.
	ETag string `json:"etag,omitempty"`
	// Generation is that of the object's last load at the time. A later load outdates the refusal.
	Generation int `json:"generation,omitempty"`
}

// NoteRefusal records an object's latest refusal.
func (l *Ledger) NoteRefusal(ctx context.Context, object Object, refusal Refusal) error {
	key := object.key("refusals", latest)
	_, revision, err := get[Refusal](ctx, l, key)
	if err == nil {
		_, err = put(ctx, l, key, refusal, revision)
	}
	if errors.Is(err, jet.ErrConflict) { // another worker's is as good
		return nil
	}
	return err
}

// WasRefused reports whether some content of an object has been refused since its last load began.
func (l *Ledger) WasRefused(ctx context.Context, object Object, etag string, generation int) (bool, error) {
	refusal, revision, err := get[Refusal](ctx, l, object.key("refusals", latest))
	return revision > 0 && refusal.Generation == generation && (refusal.ETag == "" || refusal.ETag == etag), err
}
