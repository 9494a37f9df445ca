package jet

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

type subjectsRequest struct {
	Filter string `json:"subjects_filter"`
	Offset int    `json:"offset"`
}

type subjectsResponse struct {
	Error *jetstream.APIError `json:"error"`
	Total int                 `json:"total"`
	State struct {
		Subjects map[string]uint64 `json:"subjects"`
	} `json:"state"`
}

// subjectsPage is the most subjects that the server names in one answer.
const subjectsPage = 100_000

// Subjects lists a stream's subjects that match a filter. The server finds them without reading messages.
func (c Client) Subjects(ctx context.Context, stream, filter string) (subjects []string, err error) {
	for {
		page, err := c.subjects(ctx, stream, subjectsRequest{filter, len(subjects)})
		if err != nil {
			return nil, err
		}
		subjects = slices.AppendSeq(subjects, maps.Keys(page.State.Subjects))
		if len(page.State.Subjects) < subjectsPage {
			return subjects, nil
		}
	}
}

// CountSubjects is the length of Subjects.
func (c Client) CountSubjects(ctx context.Context, stream, filter string) (int, error) {
	const pastTheEnd = 1<<31 - 1
	page, err := c.subjects(ctx, stream, subjectsRequest{filter, pastTheEnd})
	return page.Total, err
}

// subjects calls the API itself because the client library fetches every page.
func (c Client) subjects(ctx context.Context, stream string, which subjectsRequest) (response subjectsResponse, err error) {
	request, err := json.Marshal(which)
	if err != nil {
		return response, err
	}
	err = c.Do(ctx, "look up the stream "+stream, func(ctx context.Context) error {
		response, err = call[subjectsResponse](ctx, c, "STREAM.INFO."+stream, request)
		if err == nil && response.Error != nil {
			return finalIfMissing(stream, response.Error)
		}
		return err
	})
	return response, err
}
