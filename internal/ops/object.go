package ops

import (
	"context"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// ObjectStatus is all that happened to one key.
type ObjectStatus struct {
	Source      string              `json:"source"`
	Loads       []LoadStatus        `json:"loads"`
	DeadLetters []deadletter.Letter `json:"dead_letters"`
	// Unrouted says why no feed would take the key today.
	Unrouted string `json:"unrouted,omitempty"`
	// Ignored says why its events are passed over.
	Ignored string `json:"ignored,omitempty"`
}

// LoadStatus is a load, and the generation that replaced it, if any.
type LoadStatus struct {
	ledger.Load
	ReplacedBy int `json:"replaced_by,omitempty"`
}

// Object tells the story of one key.
func (d Deployment) Object(ctx context.Context, bucket, key string) (ObjectStatus, error) {
	status := ObjectStatus{Source: wire.Source(bucket, key), Loads: []LoadStatus{}, DeadLetters: []deadletter.Letter{}}
	letters, err := d.lettersAbout(ctx, status.Source)
	if err != nil {
		return status, err
	}
	status.DeadLetters = append(status.DeadLetters, letters...)
	byFeed, err := d.ledger.Of(ctx, bucket, key)
	if err != nil {
		return status, err
	}
	for _, loads := range byFeed {
		status.Loads = append(status.Loads, loadStatuses(loads)...)
	}
	status.Ignored = d.cfg.Events.WhyIgnored(key)
	if _, err := d.cfg.Route(bucket, key); err != nil && status.Ignored == "" {
		status.Unrouted = err.Error()
	}
	return status, nil
}

func loadStatuses(loads ledger.Loads) []LoadStatus {
	replacements := loads.Replacements()
	statuses := make([]LoadStatus, len(loads))
	for i, load := range loads {
		statuses[i].Load = load
		if replacement := replacements[load.Generation]; replacement != nil {
			statuses[i].ReplacedBy = replacement.Generation
		}
	}
	return statuses
}
