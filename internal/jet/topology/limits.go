package topology

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	codeInvalidStream    jetstream.ErrorCode = 10052
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	// requiredBytes is the size of a stream that has to have one. The account's storage is reserved for it.
	requiredBytes = 256 << 20
)

// createWithinLimits gives way to an account that requires a size, and to a server that limits the duplicate window.
func (s *survey) createWithinLimits(ctx context.Context, wanted stream) (jetstream.Stream, error) {
	settings := wanted.config(s.replicas)
	for {
		created, err := s.client.JS.CreateStream(ctx, settings)
		refusal, refused := errors.AsType[*jetstream.APIError](err)
		switch {
		case refused && refusal.ErrorCode == codeMaxBytesRequired && settings.MaxBytes <= 0:
			settings.MaxBytes = requiredBytes
			settings.Retention = cmp.Or(wanted.whenSized, settings.Retention)
			s.Risks = append(s.Risks, fmt.Sprintf("the account requires a size, so the stream %s holds %s, and loading waits when it is full; edit its max_bytes to suit",
				settings.Name, humanize.IBytes(requiredBytes)))
		case refused && refusal.ErrorCode == codeInvalidStream && settings.Duplicates > 0 && strings.Contains(refusal.Description, "duplicates window"):
			settings.Duplicates = 0 // the server's default keeps to its limit
		default:
			return created, err
		}
	}
}
