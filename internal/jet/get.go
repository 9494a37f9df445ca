package jet

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Last returns the last message on a subject, which may have wildcards.
func (c Client) Last(ctx context.Context, stream, subject string) (Message, error) {
	return c.get(ctx, stream, getRequest{LastOn: subject})
}

// At returns the message with a sequence number.
func (c Client) At(ctx context.Context, stream string, sequence uint64) (Message, error) {
	return c.get(ctx, stream, getRequest{Sequence: sequence})
}

// Next returns the first message on a subject after a sequence number. Unlike Scan, it needs no consumer.
func (c Client) Next(ctx context.Context, stream, subject string, after uint64) (Message, error) {
	return c.get(ctx, stream, getRequest{Sequence: after + 1, NextOn: subject})
}

type getRequest struct {
	Sequence uint64 `json:"seq,omitempty"`
	LastOn   string `json:"last_by_subj,omitempty"`
	NextOn   string `json:"next_by_subj,omitempty"`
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
		if response, err = call[getResponse](ctx, c, "STREAM.MSG.GET."+stream, request); err != nil {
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

func call[Response any](ctx context.Context, c Client, api string, request []byte) (response Response, err error) {
	reply, err := c.JS.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+api, request)
	if err == nil {
		err = json.Unmarshal(reply.Data, &response)
	}
	return response, err
}
