package jet

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/retry"
)

// Error codes that the client library does not name.
const (
	codeTooLarge      jetstream.ErrorCode = 10054
	codeWriteInFlight jetstream.ErrorCode = 10164
)

// Publish stores a message, perhaps more than once, and returns its sequence number.
func (c Client) Publish(ctx context.Context, stream string, msg *nats.Msg) (uint64, error) {
	return c.publish(ctx, stream, msg, func(refusal error) (uint64, error) { return 0, retry.Final(refusal) })
}

// Append stores a message once, and only if the last one on its subject has
// the sequence number after (0: there is none). Otherwise it returns
// ErrConflict. A publish whose answer was lost conflicts with itself when it
// is sent again, so isOwn must recognise the message.
func (c Client) Append(ctx context.Context, stream string, msg *nats.Msg, after uint64, isOwn func(Message) bool) (uint64, error) {
	msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(after, 10))
	return c.publish(ctx, stream, msg, func(refusal error) (uint64, error) {
		last, err := c.Last(ctx, stream, msg.Subject)
		switch {
		case err != nil:
			return 0, retry.Final(err)
		case last.Sequence == after: // the other write is not stored yet, and may never be
			return 0, refusal
		case last.Sequence > after && isOwn(last):
			return last.Sequence, nil
		}
		return 0, retry.Final(ErrConflict)
	})
}

func (c Client) publish(ctx context.Context, stream string, msg *nats.Msg, onConflict func(error) (uint64, error)) (sequence uint64, err error) {
	err = c.Do(ctx, "write to the stream "+stream, func(ctx context.Context) error {
		ack, err := c.JS.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
		switch {
		case err == nil:
			sequence = ack.Sequence
		case errors.Is(err, nats.ErrMaxPayload), hasCode(err, codeTooLarge):
			err = retry.Final(ErrTooLarge)
		case hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, codeWriteInFlight):
			sequence, err = onConflict(err)
		}
		return err
	})
	return sequence, err
}

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}
