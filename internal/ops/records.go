package ops

import (
	"context"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// records is a copy of what a deployment has stored. Its methods decide, and send nothing.
type records struct {
	cfg     config.Config
	loads   map[ledger.Object]ledger.Loads
	letters []deadletter.Letter // oldest first
}

// records reads the letters first, so that it has every load that could have resolved one.
func (d Deployment) records(ctx context.Context) (records, error) {
	letters, err := d.dead.List(ctx)
	if err != nil {
		return records{}, err
	}
	index, err := d.ledger.Index(ctx, "")
	if err != nil {
		return records{}, err
	}
	return records{d.cfg, index.Objects, letters}, nil
}

// routed is an object and a feed that takes it.
type routed struct {
	feed   string
	object event.Object
}

func (r records) loadsOf(feed, bucket, key string) ledger.Loads {
	return r.loads[ledger.Object{Feed: feed, Bucket: bucket, Key: key}]
}

// agrees reports whether a version or an ETag is the wanted one. "" wants any.
func agrees(wanted, found string) bool { return wanted == "" || wanted == found }
