package main

import "github.com/nats-io/nats.go/jetstream"

const publishesInFlight = 4

// publisher pipelines the messages of one object.
type publisher struct {
	js      jetstream.JetStream
	subject string
	pending []jetstream.PubAckFuture
}

// publish does not retry, so the caller may reuse data as soon as it returns.
func (p *publisher) publish(data []byte) error {
	if err := p.await(publishesInFlight - 1); err != nil {
		return err
	}
	future, err := p.js.PublishAsync(p.subject, data, jetstream.WithRetryAttempts(0))
	if err == nil {
		p.pending = append(p.pending, future)
	}
	return err
}

// await waits until at most that many messages are unacknowledged.
func (p *publisher) await(most int) error {
	for ; len(p.pending) > most; p.pending = p.pending[1:] {
		select {
		case <-p.pending[0].Ok():
		case err := <-p.pending[0].Err():
			return err
		}
	}
	return nil
}
