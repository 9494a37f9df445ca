package load

import (
	"context"

	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/object"
)

// This file serves feeds with on_overwrite: keep, for which every version of an object is data.

// missed reports whether the event names a version that an unversioned bucket no longer has.
func (j *job) missed(now object.Info) bool {
	return j.feed.KeepsVersions() && now.Version == "" && j.named.ETag != "" && j.named.ETag != now.ETag
}

// versionOf finds the load of the attempt's content, if there is one.
func (a *attempt) versionOf(ctx context.Context, last ledger.Load) (ledger.Load, error) {
	if a.missed(a.info) {
		named, err := a.loadOf(ctx, last, ledger.Content{ETag: a.named.ETag})
		if err == nil && (named.Generation == 0 || named.Unread) {
			err = a.reportMissed(ctx, a.named.ETag)
		}
		if err != nil {
			return ledger.Load{}, err
		}
	}
	// Without versions, content that comes back after other content is new data.
	if a.info.Version == "" && !a.holds(last, contentOf(a.info)) {
		return ledger.Load{}, nil
	}
	return a.loadOf(ctx, last, contentOf(a.info))
}

func (j *job) loadOf(ctx context.Context, last ledger.Load, content ledger.Content) (ledger.Load, error) {
	if j.holds(last, content) {
		return last, nil
	}
	return j.ledger.Recall(ctx, j.object, content)
}

func (j *job) reportMissed(ctx context.Context, etag string) error {
	j.outcome = DeadLettered
	return j.send(ctx, j.delivery, deadletter.Letter{
		ID:     ledger.Digest(j.feed.Name, j.object.Source(), etag),
		Feed:   j.feed.Name,
		Object: event.Object{Bucket: j.object.Bucket, Key: j.object.Key, ETag: etag},
		Reason: "this version was overwritten before it could be read; have it sent again, and turn on versioning for the bucket",
	})
}
