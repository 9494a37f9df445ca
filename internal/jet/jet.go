// Package jet holds the few JetStream operations that everything else is
// built from. Each waits out outages, and each reads from the stream's leader:
// a replica's stale answer could make a worker ack a file that is not loaded.
package jet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/retry"
)

var (
	// ErrConflict means that someone else has written to the subject.
	ErrConflict = errors.New("another writer got there first")
	// ErrTooLarge means that the server or the stream refuses a message of this size.
	ErrTooLarge = errors.New("the message is larger than the server's max_payload or the stream's max_msg_size")
)

// Error codes that the client library does not name.
const (
	codeTooLarge      jetstream.ErrorCode = 10054
	codeWriteInFlight jetstream.ErrorCode = 10164
)

// Client is a JetStream connection that waits out outages.
type Client struct {
	JS     jetstream.JetStream
	Waiter *retry.Waiter
}

// Message is a stored message. The zero Message stands for none.
type Message struct {
	Subject  string
	Sequence uint64
	Time     time.Time
	Header   nats.Header
	Data     []byte
}

// Do retries a request. A request sent to a leader that has just died is never
// answered, so the deadline starts short, and grows for the sake of slow links.
func (c Client) Do(ctx context.Context, task string, request func(context.Context) error) error {
	const firstDeadline, longestDeadline = 2 * time.Second, 15 * time.Second
	deadline := firstDeadline
	return c.Waiter.Retry(ctx, task, func() error {
		bounded, cancel := context.WithTimeout(ctx, deadline)
		defer cancel()
		err := request(bounded)
		switch {
		case errors.Is(err, nats.ErrConnectionClosed):
			return retry.Final(err)
		case errors.Is(err, nats.ErrReconnectBufExceeded):
			return errors.New("not connected to NATS")
		case errors.Is(err, context.DeadlineExceeded):
			deadline = min(deadline+time.Second, longestDeadline)
			// A request that is not permitted also goes unanswered.
			if last := c.JS.Conn().LastError(); errors.Is(last, nats.ErrPermissionViolation) {
				return fmt.Errorf("no answer from NATS, which last said: %w; grant that permission", last)
			}
			return errors.New("no answer from NATS")
		}
		return err
	})
}

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

// Last returns the last message on a subject, which may have wildcards.
func (c Client) Last(ctx context.Context, stream, subject string) (Message, error) {
	return c.get(ctx, stream, getRequest{LastOn: subject})
}

// At returns the message with a sequence number.
func (c Client) At(ctx context.Context, stream string, sequence uint64) (Message, error) {
	return c.get(ctx, stream, getRequest{Sequence: sequence})
}

type getRequest struct {
	Sequence uint64 `json:"seq,omitempty"`
	LastOn   string `json:"last_by_subj,omitempty"`
}

type getResponse struct {
	Error   *jetstream.APIError `json:"error"`
	Message struct {
		Subject  string    `json:"subject"`
		Sequence uint64    `json:"seq"`
		Time     time.Time `json:"time"`
		Header   []byte    `json:"hdrs"`
		Data     []byte    `json:"data"`
	} `json:"message"`
}

// get calls the API itself because the client library asks any replica when a stream allows it.
func (c Client) get(ctx context.Context, stream string, which getRequest) (Message, error) {
	request, err := json.Marshal(which)
	if err != nil {
		return Message{}, err
	}
	var response getResponse
	err = c.Do(ctx, "read the stream "+stream, func(ctx context.Context) error {
		reply, err := c.JS.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+stream, request)
		if err != nil {
			return err
		}
		response = getResponse{}
		if err := json.Unmarshal(reply.Data, &response); err != nil {
			return err
		}
		if response.Error != nil && response.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
			return finalIfMissing(stream, response.Error)
		}
		return nil
	})
	stored := response.Message
	message := Message{Subject: stored.Subject, Sequence: stored.Sequence, Time: stored.Time, Data: stored.Data}
	if err == nil && len(stored.Header) > 0 {
		message.Header, err = nats.DecodeHeadersMsg(stored.Header)
	}
	return message, err
}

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

// Stream describes a stream. One that does not exist gives jetstream.ErrStreamNotFound at once.
func (c Client) Stream(ctx context.Context, name string) (stream jetstream.Stream, err error) {
	err = c.Do(ctx, "look up the stream "+name, func(ctx context.Context) error {
		stream, err = c.JS.Stream(ctx, name)
		return finalIfMissing(name, err)
	})
	return stream, err
}

func finalIfMissing(stream string, err error) error {
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return retry.Final(fmt.Errorf("%s: %w; check the configuration, or start a worker, which creates it", stream, jetstream.ErrStreamNotFound))
	}
	return err
}
