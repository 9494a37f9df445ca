package load

import (
	"context"
	"slices"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/object"
)

// hasEveryVersion reports whether S3 lists the key's versions, and the feed has read each.
func (j *job) hasEveryVersion(ctx context.Context, s situation) (bool, error) {
	versions, whole := j.store.Versions(ctx, j.wanted())
	if !whole {
		return false, nil
	}
	read, err := seq.Map(ctx, versions, func(ctx context.Context, version object.Info) (bool, error) {
		if s.isLoadOf(s.last, contentOf(version)) {
			return true, nil
		}
		load, err := j.ledger.Recall(ctx, j.object, contentOf(version))
		return load.Generation > 0 && !load.Unread, err
	})
	return !slices.Contains(read, false), err
}
