package load

import (
	"context"
	"slices"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
)

// This file asks S3 for the order of a key's versions, which neither events nor loads keep.

const (
	versionsChecked  = 1000
	versionsSearched = 100
)

// hasEveryVersion reports whether S3 lists the key's versions, and the feed has read each.
func (j *job) hasEveryVersion(ctx context.Context, s situation) (bool, error) {
	versions, whole := j.store.Versions(ctx, j.wanted(), versionsChecked)
	if !whole {
		return false, nil
	}
	read, err := seq.Map(ctx, versions, func(ctx context.Context, version object.Info) (bool, error) {
		load, err := j.loadOfVersion(ctx, s, version)
		return load.Generation > 0 && !load.Unread, err
	})
	return !slices.Contains(read, false), err
}

func (j *job) loadOfVersion(ctx context.Context, s situation, version object.Info) (ledger.Load, error) {
	if s.isLoadOf(s.last, contentOf(version)) {
		return s.last, nil
	}
	return j.ledger.Recall(ctx, j.object, contentOf(version))
}

// findNeighbour returns the load of a version that the held one may repeat, or the zero Load.
func (j *job) findNeighbour(ctx context.Context, s situation) (ledger.Load, error) {
	versions, _ := j.store.Versions(ctx, j.wanted(), versionsSearched)
	for _, version := range neighbours(versions, s.held) {
		if load, err := j.loadOfVersion(ctx, s, version); err != nil || load.Stands() {
			return load, err
		}
	}
	return ledger.Load{}, nil
}

// neighbours lists the versions that adjoin one through its own ETag, and then the next on each side if that is as large.
func neighbours(newestFirst []object.Info, held object.Info) []object.Info {
	at := slices.IndexFunc(newestFirst, func(v object.Info) bool { return v.Version == held.Version })
	if at < 0 {
		return nil
	}
	var alike, next []object.Info
	for _, step := range []int{1, -1} {
		for i := at + step; i >= 0 && i < len(newestFirst); i += step {
			version := newestFirst[i]
			if version.ETag == held.ETag {
				alike = append(alike, version)
				continue
			}
			if version.Size == held.Size {
				next = append(next, version)
			}
			break
		}
	}
	return append(alike, next...)
}
